package parquet

import (
	"fmt"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// pageTable decodes batches of a Parquet file, and puts nested values together from their leaves.
type pageTable struct {
	batch   *pageBatch
	readers []leafReader
	decoded []bool // by leaf
	next    []int  // by leaf: the entry that is to be assembled next
	nested  madeCells
}

func newPageTable(leaves []*leaf, recordBytes int) *pageTable {
	n := len(leaves)
	t := &pageTable{
		readers: make([]leafReader, n), decoded: make([]bool, n), next: make([]int, n), nested: newMadeCells(recordBytes),
	}
	scratch := new([]uint32)
	for i, l := range leaves {
		t.readers[i] = leafReader{leaf: l, scratch: scratch, nested: l.shape.parent.parent != nil}
	}
	return t
}

// moveTo unpacks the pages that are needed. Workers whose batches lie in the same pages share that work: each passes
// over a page that another is busy with and, rather than wait, starts on the page after it.
func (t *pageTable) moveTo(b batch, used []*shape) {
	t.batch = b.(*pageBatch)
	clear(t.decoded)
	t.nested.expire()
	for _, ahead := range [...]bool{false, true} {
		for _, s := range used {
			for leaf := s.firstLeaf; leaf < s.endLeaf; leaf++ {
				for _, segment := range t.segments(leaf) {
					if !segment.page.tryLoad() && ahead && t.batch.ahead[leaf] != nil {
						t.batch.ahead[leaf].tryLoad()
					}
				}
			}
		}
	}
}

func (t *pageTable) segments(leaf int) []segment {
	return t.batch.segments[t.batch.starts[leaf]:t.batch.starts[leaf+1]]
}

func (t *pageTable) leafCells(leaf int) *column.Cells {
	if !t.decoded[leaf] {
		t.readers[leaf].read(t.segments(leaf))
		t.decoded[leaf] = true
	}
	return &t.readers[leaf].cells
}

func (t *pageTable) cells(s *shape) *column.Cells {
	if len(s.children) == 0 && s.endLeaf > s.firstLeaf {
		return t.leafCells(s.firstLeaf)
	}
	cells, current := t.nested.get(s)
	if current {
		return cells
	}
	if s.constant != nil {
		s.repeatConstant(cells, t.batch.count)
		return cells
	}
	valid := true
	for leaf := s.firstLeaf; leaf < s.endLeaf; leaf++ {
		valid = (t.leafCells(leaf).ValidUTF8 || t.readers[leaf].shape.form != column.Quoted) && valid
		t.next[leaf] = 0
	}
	for range t.batch.count {
		start := len(cells.Data)
		cells.Data = t.assemble(cells.Data, s, start+t.nested.recordBytes)
		t.nested.closeJSON(s, cells, start)
	}
	for leaf := s.firstLeaf; leaf < s.endLeaf; leaf++ {
		if t.next[leaf] != t.readers[leaf].cells.Len() {
			panic(fmt.Sprintf("the parts of the column %q do not fit together", s.path()))
		}
	}
	cells.ValidUTF8 = valid
	return cells
}

// assemble appends the next value of a shape as JSON. It gives up once dst is longer than limit.
func (t *pageTable) assemble(dst []byte, s *shape, limit int) []byte {
	if s.firstLeaf == s.endLeaf {
		return append(dst, "null"...)
	}
	// The first leaf's levels speak for the whole shape.
	first, next := &t.readers[s.firstLeaf], &t.next[s.firstLeaf]
	def := first.defs[*next]
	switch {
	case len(s.children) == 0:
		*next++
		return s.appendJSON(dst, &first.cells, *next-1)
	case def < s.defined:
		return t.pass(dst, s, "null")
	case s.declared.Kind == column.Struct:
		opener := byte('{')
		for _, member := range s.children {
			dst, opener = t.assemble(append(append(dst, opener), member.key...), member, limit), ','
		}
		return append(dst, '}')
	}
	brackets := "[]"
	if s.declared.Kind == column.Map {
		brackets = "{}"
	}
	if def == s.defined {
		return t.pass(dst, s, brackets)
	}
	for opener := brackets[0]; len(dst) <= limit; opener = ',' {
		start := len(dst) + 1
		if dst = t.assemble(append(dst, opener), s.children[0], limit); len(s.children) == 2 {
			dst = t.assemble(closeKey(dst, start), s.children[1], limit)
		}
		if *next == len(first.reps) || first.reps[*next] < s.repeats {
			break
		}
	}
	return append(dst, brackets[1])
}

// pass uses up the one entry that each leaf has for a null or an empty value.
func (t *pageTable) pass(dst []byte, s *shape, text string) []byte {
	for leaf := s.firstLeaf; leaf < s.endLeaf; leaf++ {
		t.next[leaf]++
	}
	return append(dst, text...)
}

// madeCells holds the cells that a table writes out itself, by shape.
type madeCells struct {
	recordBytes int
	batch       int
	byShape     map[*shape]*madeColumn
}

type madeColumn struct {
	cells column.Cells
	batch int
}

func newMadeCells(recordBytes int) madeCells {
	return madeCells{recordBytes: recordBytes, byShape: map[*shape]*madeColumn{}}
}

func (m *madeCells) expire() { m.batch++ }

// get returns a shape's cells, which are either current or else empty, for the caller to fill.
func (m *madeCells) get(s *shape) (cells *column.Cells, current bool) {
	made := m.byShape[s]
	if made == nil {
		made = &madeColumn{}
		m.byShape[s] = made
	}
	if current = made.batch == m.batch; !current {
		made.batch = m.batch
		s.ownCells(&made.cells)
	}
	return &made.cells, current
}

// closeJSON makes a cell of the JSON text that was appended since start.
func (m *madeCells) closeJSON(s *shape, cells *column.Cells, start int) {
	if cells.Data[start] == 'n' {
		cells.Data = cells.Data[:start]
		closeCell(cells, start, column.Null)
		return
	}
	m.close(s, cells, start)
}

func (m *madeCells) close(s *shape, cells *column.Cells, start int) {
	if len(cells.Data)-start > m.recordBytes {
		panic(feed.RecordTooLong(fmt.Sprintf("a value of the column %q", s.path()), m.recordBytes))
	}
	if len(cells.Data) > mostPageBytes {
		panic(feed.Refuse("a few thousand values of the column %q expand to more than 1 GiB", s.path()))
	}
	closeCell(cells, start, s.form)
}
