//go:build !purego

package convert

import (
	"math"

	"golang.org/x/sys/cpu"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

// scanPlain sets a number for each span.
func scanPlain(numbers []plain, data []byte, spans []column.Span, mark byte) {
	n := 0
	if cpu.X86.HasAVX2 && len(spans) >= 4 && window <= len(data) && len(data) <= math.MaxInt32 {
		n = len(spans) &^ 3
		scanPlainAVX2(numbers[:n], data, spans[:n], mark)
	}
	scanPlainPortable(numbers[n:], data, spans[n:], mark)
}

// scanPlainAVX2 is scanLong for four cells at a time. The number of spans is a positive multiple of four, and data
// holds at least a window. It reads nothing outside data, whatever the spans say.
//
//go:noescape
func scanPlainAVX2(numbers []plain, data []byte, spans []column.Span, mark byte)
