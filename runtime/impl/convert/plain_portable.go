//go:build !amd64 || purego

package convert

import "github.com/cupel-data/cupel/runtime/impl/column"

// scanPlain sets a number for each span.
func scanPlain(numbers []plain, data []byte, spans []column.Span, mark byte) {
	scanPlainPortable(numbers, data, spans, mark)
}
