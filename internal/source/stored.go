package source

import (
	"io"
	"slices"
	"sort"
	"strconv"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/internal/source/parquet"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/sqlfn"
)

// storedFields are the columns of a file of stored records. As strings, the raw records pass through unchanged
// whether the column is of text or binary.
var storedFields = []impl.Field{
	{Name: "row", Type: column.Type{Kind: column.Int64}, From: []string{"row"}},
	{Name: "raw", Type: column.Type{Kind: column.String}, From: []string{"raw"}},
}

// Stored reads records that were kept raw, and decodes each as the reader that found it did.
type Stored struct {
	file    feed.Reader
	layouts []feed.Layout
	request feed.Request
}

// storedWorker is a block's scratch.
type storedWorker struct {
	owner          *Stored
	inner, decoded feed.Block
	unescaped      column.Cells
	rows           []int64
	layout         *feed.Layout // that decoder is for
	decoder        feed.Decoder
	feed.RawRecords
	messages       []sqlfn.Message
	messageDecoder *MessageDecoder
}

// OpenStored reads a Parquet file that has the columns row and raw, a raw chunk or an error file, back into blocks.
// Records keep their numbers. The layouts are those of the delivery that they came from, and each record is decoded by
// the one that covers its number.
func OpenStored(file feed.File, layouts []feed.Layout, request feed.Request) (*Stored, error) {
	if file.At == nil || len(layouts) == 0 {
		return nil, feed.Refuse("%s cannot be read without its delivery's dialect, or as a stream", file.Name)
	}
	s := &Stored{layouts: layouts, request: request}
	cuts, err := s.findCuts(file)
	if err != nil {
		return nil, err
	}
	fields := storedFields
	if layouts[0].Topic != "" {
		fields = append(slices.Clip(fields), placeField)
	}
	s.file, err = parquet.OpenColumns(file.At, file.Size, feed.Request{Fields: fields, BlockBytes: s.blockBytes()}, cuts)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// blockBytes keeps down the records of a block for a wide model, whose every field has a cell in each.
func (s *Stored) blockBytes() int {
	const manyFields = 128
	if s.request.BlockBytes > 0 || len(s.request.Fields) <= manyFields {
		return s.request.BlockBytes
	}
	return feed.DefaultBlockBytes * manyFields / len(s.request.Fields)
}

// findCuts lists where the records pass from one archive member to another, since a block has a single layout.
func (s *Stored) findCuts(file feed.File) (cuts []int64, err error) {
	if len(s.layouts) == 1 {
		return nil, nil
	}
	numbers, err := parquet.OpenColumns(file.At, file.Size, feed.Request{Fields: storedFields[:1]}, nil)
	if err != nil {
		return nil, err
	}
	var (
		b        feed.Block
		rows     []int64
		previous *feed.Layout
	)
	for {
		if err := numbers.Next(&b); err == io.EOF { //nolint:errorlint // an outage that wraps io.EOF is no end
			return cuts, nil
		} else if err != nil {
			return nil, err
		}
		if rows, err = appendRowNumbers(rows[:0], &b.Columns[0]); err != nil {
			return nil, err
		}
		for i, row := range rows {
			if layout := s.layoutOf(row); layout != previous {
				cuts, previous = append(cuts, b.FirstRow-1+int64(i)), layout
			}
		}
	}
}

func appendRowNumbers(rows []int64, cells *column.Cells) ([]int64, error) {
	for i := range cells.Len() {
		row, err := strconv.Atoi(cells.Text(i))
		if err != nil {
			return nil, feed.Refuse("a stored record has %q for its number", cells.Text(i))
		}
		rows = append(rows, int64(row))
	}
	return rows, nil
}

// layoutOf returns the last layout that starts at or before a record; a member with no records shares its start with
// the next.
func (s *Stored) layoutOf(row int64) *feed.Layout {
	after := sort.Search(len(s.layouts), func(i int) bool { return s.layouts[i].FirstRow > row })
	return &s.layouts[max(after-1, 0)]
}

// Next is that of a feed.Reader.
func (s *Stored) Next(b *feed.Block) (err error) {
	w, ok := b.Scratch.(*storedWorker)
	if !ok || w.owner != s {
		w = &storedWorker{owner: s}
	}
	if err := s.file.Next(&w.inner); err != nil {
		return err
	}
	if w.rows, err = appendRowNumbers(w.rows[:0], &w.inner.Columns[0]); err != nil {
		return err
	}
	if err := s.decode(w); err != nil {
		return err
	}
	b.Records, b.Raw, w.RawRecords = w.decoded.Records, w.decoded.Raw, w.decoded.Raw
	b.Seq, b.Layout, b.Scratch, b.FirstRow, b.RowNumbers = w.inner.Seq, w.layout, w, w.rows[0], nil
	for i, row := range w.rows {
		if row != b.FirstRow+int64(i) {
			b.RowNumbers = w.rows
			break
		}
	}
	return nil
}

func (s *Stored) decode(w *storedWorker) (err error) {
	if s.layouts[0].Topic != "" {
		return s.decodeMessages(w)
	}
	if layout := s.layoutOf(w.rows[0]); layout != w.layout {
		if w.decoder, err = NewDecoder(layout, s.request); err != nil {
			return err
		}
		w.layout = layout
	}
	w.decoder.Decode(&w.decoded, w.raw())
	return nil
}

// raw returns the records as they were delivered. A column of text holds bytes that are not UTF-8 as escapes.
func (w *storedWorker) raw() *column.Cells {
	cells := &w.inner.Columns[1]
	if cells.Form(0) == column.Bytes || !feed.HasRawEscapes(cells.Data) {
		return cells
	}
	u := &w.unescaped
	u.Reset()
	for i := range cells.Len() {
		start := len(u.Data)
		u.Data = feed.AppendRawBytes(u.Data, cells.Bytes(i))
		u.Spans = append(u.Spans, column.Span{Start: uint32(start), Len: uint32(len(u.Data) - start)})
	}
	return u
}

// Close does nothing: unlike a Reader, a Stored does not read ahead in the background.
func (s *Stored) Close() error { return nil }
