// Package bind copies records between generated structs and vectors. A struct has one generated function that names
// its fields in order, and the cursor given to it decides the direction. Only generated code and
// Cupel's own packages may import it; see package impl.
package bind

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/record"
)

// Cursor is the place of the next value to be copied.
type Cursor struct {
	// vectors are those still to be visited at this level; each binding takes the first.
	vectors []*column.Vector
	row     int
	storing bool
	misfits []Misfit
}

// Misfit is a Go value that its column's type cannot hold. It was stored as a null.
type Misfit struct {
	column.Ref
	Message string
}

// Load copies a row of the vectors into the struct that fields binds. The struct shares no memory with them.
func (c *Cursor) Load(vectors []*column.Vector, row int, fields func(*Cursor)) {
	c.vectors, c.row, c.storing = vectors, row, false
	fields(c)
}

// Store appends the struct that fields binds to the vectors. The misfits last until the next call.
func (c *Cursor) Store(vectors []*column.Vector, fields func(*Cursor)) []Misfit {
	c.vectors, c.storing, c.misfits = vectors, true, c.misfits[:0]
	fields(c)
	return c.misfits
}

func (c *Cursor) take() *column.Vector {
	v := c.vectors[0]
	c.vectors = c.vectors[1:]
	return v
}

// next takes a vector and returns the row to copy, which is new when storing.
func (c *Cursor) next() (*column.Vector, int) {
	v := c.take()
	if c.storing {
		return v, v.Grow()
	}
	return v, c.row
}

func (c *Cursor) misfit(v *column.Vector, row int, message string) {
	v.Valid[row] = false
	c.misfits = append(c.misfits, Misfit{column.Ref{Vector: v, Row: row}, message})
}

// skipNull reports whether the next value is null, and if so has dealt with its vector.
func (c *Cursor) skipNull(nullInGo bool) bool {
	switch {
	case c.storing && nullInGo:
		c.take().AppendNull()
	case !c.storing && !c.vectors[0].Valid[c.row]:
		c.take()
	default:
		return false
	}
	return true
}

// within runs visit with the cursor on a row of other vectors.
func (c *Cursor) within(vectors []*column.Vector, row int, visit func()) {
	outer, outerRow := c.vectors, c.row
	c.vectors, c.row = vectors, row
	visit()
	c.vectors, c.row = outer, outerRow
}

// Null binds a value that may be null.
//
//go:noinline
func Null[T any](c *Cursor, p *record.Null[T], value func(*Cursor, *T)) {
	if !c.storing {
		if p.Valid = c.vectors[0].Valid[c.row]; !p.Valid {
			*p = record.Null[T]{}
		}
	}
	switch {
	case p.Valid:
		value(c, &p.Value)
	case c.storing:
		c.take().AppendNull()
	default:
		c.take()
	}
}

// Struct binds a struct, given the function that binds its members.
func Struct(c *Cursor, members func(*Cursor)) {
	v, row := c.next()
	c.within(v.Children, row, func() { members(c) })
}

// List binds a list. A nil slice is null.
func List[T any](c *Cursor, p *[]T, element func(*Cursor, *T)) {
	if !c.storing {
		*p = nil
	}
	if c.skipNull(*p == nil) {
		return
	}
	v, first := c.take(), 0
	if !c.storing {
		first = int(v.Offsets[c.row])
		*p = make([]T, int(v.Offsets[c.row+1])-first)
	}
	for i := range *p {
		c.within(v.Children, first+i, func() { element(c, &(*p)[i]) })
	}
	if c.storing {
		v.Grow()
	}
}

// Map binds a map. A nil map is null, and the others are stored in key order.
func Map[T any](c *Cursor, p *map[string]T, value func(*Cursor, *T)) {
	if !c.storing {
		*p = nil
	}
	if c.skipNull(*p == nil) {
		return
	}
	v := c.take()
	keys, values := v.Children[0], v.Children[1:]
	if !c.storing {
		*p = make(map[string]T, v.Offsets[c.row+1]-v.Offsets[c.row])
		for i := v.Offsets[c.row]; i < v.Offsets[c.row+1]; i++ {
			var item T
			c.within(values, int(i), func() { value(c, &item) })
			(*p)[strings.Clone(keys.Strings[i])] = item
		}
		return
	}
	names := slices.Sorted(maps.Keys(*p))
	for _, key := range names {
		at, item := keys.Grow(), (*p)[key]
		keys.Strings[at] = key
		c.within(values, at, func() { value(c, &item) })
	}
	row := v.Grow()
	if slices.ContainsFunc(names, func(key string) bool { return !utf8.ValidString(key) }) {
		c.misfit(v, row, "has a key that is not valid UTF-8")
	}
}
