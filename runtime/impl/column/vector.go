package column

import (
	"slices"

	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// Vector is one column of typed values. Valid, and the one value slice that Type selects, have an entry per row; the
// value of a null row means nothing. Strings may borrow from the block being mapped.
type Vector struct {
	Type  Type
	Valid []bool

	Bools    []bool
	Int32s   []int32 // int8, int16, int32, and date as days since 1970
	Int64s   []int64 // int64, and both timestamps as microseconds since 1970
	Float32s []float32
	Float64s []float64
	Decimals []scalar.Int128
	Strings  []string // string and binary

	// Offsets, for a list or a map, has one entry more than there are rows: row i owns the children's rows
	// Offsets[i] up to Offsets[i+1].
	Offsets []int32
	// Children are a list's elements, a map's keys and values, or a struct's members, which have a row for each of
	// the struct's.
	Children []*Vector
}

// NewVector returns an empty vector of type t.
func NewVector(t Type) *Vector {
	v := &Vector{Type: t}
	switch t.Kind {
	case List:
		v.Offsets, v.Children = []int32{0}, []*Vector{NewVector(*t.Elem)}
	case Map:
		v.Offsets, v.Children = []int32{0}, []*Vector{NewVector(Type{Kind: String}), NewVector(*t.Elem)}
	case Struct:
		for _, m := range t.Members {
			v.Children = append(v.Children, NewVector(m.Type))
		}
	}
	return v
}

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Valid) }

// Reset empties v and its children, keeping the memory.
func (v *Vector) Reset() {
	v.Resize(0)
	for _, child := range v.Children {
		child.Reset()
	}
}

// Resize gives v n rows, and leaves its children alone. Added rows hold leftovers: the caller sets each.
func (v *Vector) Resize(n int) {
	v.Valid = resize(v.Valid, n)
	switch v.Type.Kind {
	case Bool:
		v.Bools = resize(v.Bools, n)
	case Int8, Int16, Int32, Date:
		v.Int32s = resize(v.Int32s, n)
	case Int64, Timestamp, TimestampNTZ:
		v.Int64s = resize(v.Int64s, n)
	case Float32:
		v.Float32s = resize(v.Float32s, n)
	case Float64:
		v.Float64s = resize(v.Float64s, n)
	case Decimal:
		v.Decimals = resize(v.Decimals, n)
	case String, Binary:
		v.Strings = resize(v.Strings, n)
	case List, Map:
		v.Offsets = resize(v.Offsets, n+1)
	}
}

// ResizeNulls gives v n rows, all null.
func (v *Vector) ResizeNulls(n int) {
	v.Resize(n)
	clear(v.Valid)
	clear(v.Offsets)
	for _, child := range v.Children {
		if child.Reset(); v.Type.Kind == Struct {
			child.ResizeNulls(n)
		}
	}
}

func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s, n-len(s))
	}
	return s[:n]
}

// Grow adds a row that is not null and returns its index. The caller sets its value or, for a nested type, has just
// appended its contents to the children.
func (v *Vector) Grow() int {
	row := v.Len()
	v.Resize(row + 1)
	v.Valid[row] = true
	if v.Offsets != nil {
		v.Offsets[row+1] = int32(v.Children[0].Len())
	}
	return row
}

// AppendNull adds a null row.
func (v *Vector) AppendNull() {
	if v.Type.Kind == Struct {
		for _, member := range v.Children {
			member.AppendNull()
		}
	}
	row := v.Grow()
	v.Valid[row] = false
}

// AppendRow adds a row of src, which has v's type. Strings are shared, not copied.
func (v *Vector) AppendRow(src *Vector, row int) {
	if !src.Valid[row] {
		v.AppendNull()
		return
	}
	from, to := row, row+1
	if src.Offsets != nil {
		from, to = int(src.Offsets[row]), int(src.Offsets[row+1])
	}
	for c, child := range v.Children {
		for i := from; i < to; i++ {
			child.AppendRow(src.Children[c], i)
		}
	}
	at := v.Grow()
	switch v.Type.Kind {
	case Bool:
		v.Bools[at] = src.Bools[row]
	case Int8, Int16, Int32, Date:
		v.Int32s[at] = src.Int32s[row]
	case Int64, Timestamp, TimestampNTZ:
		v.Int64s[at] = src.Int64s[row]
	case Float32:
		v.Float32s[at] = src.Float32s[row]
	case Float64:
		v.Float64s[at] = src.Float64s[row]
	case Decimal:
		v.Decimals[at] = src.Decimals[row]
	case String, Binary:
		v.Strings[at] = src.Strings[row]
	}
}

// Ref is one value of a vector: how SQL holds a list, a map or a struct.
type Ref struct {
	Vector *Vector
	Row    int
}
