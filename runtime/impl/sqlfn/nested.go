package sqlfn

import (
	"iter"

	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// Size counts the elements of a list or the entries of a map.
func Size(x column.Ref) int32 { return x.Vector.Offsets[x.Row+1] - x.Vector.Offsets[x.Row] }

// Elements yields the rows that a list or a map owns in its vector's children.
func Elements(x column.Ref) iter.Seq[int] {
	return func(yield func(int) bool) {
		for row := x.Vector.Offsets[x.Row]; row < x.Vector.Offsets[x.Row+1]; row++ {
			if !yield(int(row)) {
				return
			}
		}
	}
}

// Index is list[i], which counts from 0. It has no value only after a failure.
func (e *Env) Index(list column.Ref, i int64) (column.Ref, bool) { return e.element(list, i, i) }

// ElementAt is element_at(list, i), which counts from 1, or back from -1. It has no value only after a failure.
func (e *Env) ElementAt(list column.Ref, i int32) (column.Ref, bool) {
	if i < 0 {
		return e.element(list, int64(Size(list))+int64(i), int64(i))
	}
	return e.element(list, int64(i)-1, int64(i))
}

func (e *Env) element(list column.Ref, offset, asWritten int64) (column.Ref, bool) {
	if size := int64(Size(list)); offset < 0 || offset >= size {
		e.fail("there is no element ", IntToString(e.Arena, asWritten), " in a list of ", IntToString(e.Arena, size),
			"; try_element_at would give null instead")
		return column.Ref{}, false
	}
	return column.Ref{Vector: list.Vector.Children[0], Row: int(list.Vector.Offsets[list.Row]) + int(offset)}, true
}

// TryElementAt is try_element_at(list, i), for which only 0 is a failure.
func (e *Env) TryElementAt(list column.Ref, i int32) (column.Ref, bool) {
	if i > Size(list) || i < -Size(list) {
		return column.Ref{}, false
	}
	return e.ElementAt(list, i)
}

// Lookup finds the value of a key in a map.
func Lookup(m column.Ref, key string) (column.Ref, bool) {
	for row := range Elements(m) {
		if m.Vector.Children[0].Strings[row] == key {
			return column.Ref{Vector: m.Vector.Children[1], Row: row}, true
		}
	}
	return column.Ref{}, false
}

// AnyTrue is the OR of a list of booleans.
func AnyTrue(list column.Ref) (found, valid bool) {
	elements := list.Vector.Children[0]
	valid = true
	for row := range Elements(list) {
		if elements.Valid[row] && elements.Bools[row] {
			return true, true
		}
		valid = valid && elements.Valid[row]
	}
	return false, valid
}

// PrefixEach joins the strings of a list that are not null, with a separator before each.
func PrefixEach(a *column.Arena, list column.Ref, separator string) string {
	elements, size := list.Vector.Children[0], 0
	for row := range Elements(list) {
		size += len(separator) + len(elements.Strings[row])
	}
	b := a.Room(size)
	for row := range Elements(list) {
		if elements.Valid[row] {
			b = append(append(b, separator...), elements.Strings[row]...)
		}
	}
	return a.Keep(b)
}

// AppendBool adds a row to a vector.
func AppendBool(v *column.Vector, x bool) {
	v.Valid, v.Bools = append(v.Valid, true), append(v.Bools, x)
}

// AppendInt32 adds a row to a vector.
func AppendInt32(v *column.Vector, x int32) {
	v.Valid, v.Int32s = append(v.Valid, true), append(v.Int32s, x)
}

// AppendInt64 adds a row to a vector.
func AppendInt64(v *column.Vector, x int64) {
	v.Valid, v.Int64s = append(v.Valid, true), append(v.Int64s, x)
}

// AppendFloat32 adds a row to a vector.
func AppendFloat32(v *column.Vector, x float32) {
	v.Valid, v.Float32s = append(v.Valid, true), append(v.Float32s, x)
}

// AppendFloat64 adds a row to a vector.
func AppendFloat64(v *column.Vector, x float64) {
	v.Valid, v.Float64s = append(v.Valid, true), append(v.Float64s, x)
}

// AppendDecimal adds a row to a vector.
func AppendDecimal(v *column.Vector, x scalar.Int128) {
	v.Valid, v.Decimals = append(v.Valid, true), append(v.Decimals, x)
}

// AppendString adds a row to a vector.
func AppendString(v *column.Vector, x string) {
	v.Valid, v.Strings = append(v.Valid, true), append(v.Strings, x)
}
