//go:build !amd64 || purego

package csv

import (
	"unicode/utf8"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

func (k *kernel) cut(text []byte, pos int, cuts []uint32, marks []uint8) (rows, next int) {
	return k.cutPortable(text, pos, cuts, marks)
}

func gather(spans []column.Span, cuts []uint32, step int) { gatherPortable(spans, cuts, step) }

func validUTF8(text []byte) bool { return utf8.Valid(text) }
