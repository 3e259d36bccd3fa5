package parquet

import (
	"io"
	"slices"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// Constant is a column of a table that one of its files does not hold: a partition column, or one added later.
type Constant struct {
	Name string
	// Type is a flat type as a model spells it, and Text the value as a cell of that type. A null needs neither.
	Type, Text string
	Null       bool
}

// OpenInTable is Open for a file of a table. The constants that it has no column for are read as if it had.
func OpenInTable(at io.ReaderAt, size int64, request feed.Request, constants []Constant) (feed.Reader, error) {
	return open(&groups{request: request, size: size, whole: true, constants: constants}, at)
}

func withConstants(root *shape, constants []Constant) *shape {
	columns := slices.Clone(root.children)
	for _, c := range constants {
		switch {
		case root.member(c.Name) != nil:
		case c.Null:
			columns = append(columns, newShape(c.Name, typeNull))
		default:
			s := newShape(c.Name, c.Type)
			s.constant = &c.Text
			columns = append(columns, s)
		}
	}
	return newShape("", typeStruct, columns...)
}

// repeatConstant fills empty cells.
func (s *shape) repeatConstant(cells *column.Cells, rows int) {
	cells.Data = append(slices.Grow(cells.Data, len(*s.constant)+feed.Slack), *s.constant...)
	for range rows {
		closeCell(cells, 0, s.form)
	}
}
