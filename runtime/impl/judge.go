package impl

import "github.com/cupel-data/cupel/runtime/impl/column"

// Keep filters out the mapped records that a test refuses. It is given each record's index and its number in the
// delivery, unless one of the fields that it reads, by their positions, could not be made.
func (b *Batch) Keep(fields []int, test func(row int, number int64) bool) {
	reads := make([]*Column, len(fields))
	for i, field := range fields {
		reads[i] = b.columns[field]
	}
	filter := b.Where(reads...)
	for row, skip := range filter.Skips {
		if !skip && !test(row, b.records.RowNumber(row)) {
			filter.Unmet(row)
		}
	}
}

// Judge holds stored rows to the model's constraints and rules. There is a vector for each field. What reads an omitted
// field or the delivery is not judged, since neither is stored, and nor are the filters.
func (b *Batch) Judge(vectors []*column.Vector) {
	rows := vectors[0].Len()
	b.begin(&Records{Count: rows, FirstRow: 1})
	b.fromStruct, b.stored = true, true
	for i, c := range b.columns {
		copyVector(c.Vector, vectors[i])
		for row := 0; c.field.Omit && row < rows; row++ {
			c.markFailed(row)
			c.unknown = append(c.unknown, int32(row))
		}
	}
	b.mapper.Check()
	b.finish()
}

// copyVector keeps dst and its children at their addresses, which the mapper holds.
func copyVector(dst, src *column.Vector) {
	dst.Valid, dst.Offsets = append(dst.Valid[:0], src.Valid...), append(dst.Offsets[:0], src.Offsets...)
	dst.Bools, dst.Strings = append(dst.Bools[:0], src.Bools...), append(dst.Strings[:0], src.Strings...)
	dst.Int32s, dst.Int64s = append(dst.Int32s[:0], src.Int32s...), append(dst.Int64s[:0], src.Int64s...)
	dst.Float32s, dst.Float64s = append(dst.Float32s[:0], src.Float32s...), append(dst.Float64s[:0], src.Float64s...)
	dst.Decimals = append(dst.Decimals[:0], src.Decimals...)
	for i, child := range dst.Children {
		copyVector(child, src.Children[i])
	}
}
