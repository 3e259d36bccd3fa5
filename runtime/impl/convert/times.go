package convert

import (
	"encoding/binary"
	"math/bits"

	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// convertTimes reads dates or timestamps. Feeds come in order of time, so that most cells repeat the one before.
func convertTimes[T int32 | int64](c *Converter, values []T) {
	forms := formsOf(c.cells) &^ (1 << column.Null)
	if bits.OnesCount8(uint8(forms)) != 1 {
		c.convertEach()
		return
	}
	notation := c.notation(column.Form(bits.TrailingZeros8(uint8(forms))))
	data, spans, valid, isDate := c.cells.Data, c.cells.Spans, c.dst.Valid, c.typ.Kind == column.Date
	for row := 0; row < len(spans); {
		s := spans[row]
		if s.Len == 0 {
			valid[row] = false
			row++
			continue
		}
		var message string
		text := data[s.Start:][:s.Len]
		micros, ok := c.times.ParseFamiliar(column.Borrow(text), notation)
		if isDate {
			micros /= scalar.MicrosPerDay
		}
		if values[row], valid[row] = T(micros), ok; !ok {
			message = c.convertCell(row)
		}
		value, isValid := values[row], valid[row]
		row++
		if len(c.mapped) > 0 {
			continue // each row that the mapping gave must be listed
		}
		for end := row + repeats(text, data, spans[row:]); row < end; row++ {
			if values[row], valid[row] = value, isValid; message != "" {
				c.fail(row, message)
			}
		}
	}
}

// repeats returns how many of the first spans hold text.
func repeats(text, data []byte, spans []column.Span) int {
	n := len(text)
	if n < 8 || n > 24 {
		for i, s := range spans {
			if string(data[s.Start:][:s.Len]) != string(text) {
				return i
			}
		}
		return len(spans)
	}
	// Three words cover the text, and cost less than a call to compare it.
	middleAt, lastAt := (n-8)/2, n-8
	first, middle, last := wordAt(text, 0), wordAt(text, middleAt), wordAt(text, lastAt)
	for i, s := range spans {
		if int(s.Len) != n {
			return i
		}
		at := int(s.Start)
		if (wordAt(data, at)^first)|(wordAt(data, at+middleAt)^middle)|(wordAt(data, at+lastAt)^last) != 0 {
			return i
		}
	}
	return len(spans)
}

func wordAt(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at : at+8 : at+8]) }
