//go:build !purego

package csv

import (
	"unicode/utf8"

	"golang.org/x/sys/cpu"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT && cpu.X86.HasPCLMULQDQ

// hasCompress also keeps AVX-512 off the older processors that slow their clock for it.
var hasCompress = cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VBMI2

// cut is cutPortable, done with AVX2 where the processor has it.
func (k *kernel) cut(text []byte, pos int, cuts []uint32, marks []uint8) (rows, next int) {
	if !hasAVX2 {
		return k.cutPortable(text, pos, cuts, marks)
	}
	// The assembly checks no bounds.
	_, _ = text[:len(text)+stride], cuts[:len(marks)*(k.width+1)+spareCuts]
	return cutAVX2(k, &bitPositions, text, pos, cuts, marks, hasCompress)
}

// gather is gatherPortable, done with AVX2 where the processor has it.
func gather(spans []column.Span, cuts []uint32, step int) {
	fours := 0
	if hasAVX2 && len(spans) >= 4 {
		fours = len(spans) &^ 3
		gatherAVX2(spans[:fours], cuts[:(fours-1)*step+2], step)
	}
	if fours < len(spans) {
		gatherPortable(spans[fours:], cuts[fours*step:], step)
	}
}

// validUTF8 is utf8.Valid, three times as fast on text that is ASCII.
func validUTF8(text []byte) bool {
	if hasAVX2 {
		text = text[asciiPrefixAVX2(text):]
	}
	return utf8.Valid(text)
}

// bitPositions lists, for each byte, the positions of its set bits, counted from 1.
var bitPositions = func() (table [256][8]uint8) {
	for b := range table {
		n := 0
		for bit := range uint8(8) {
			if b>>bit&1 != 0 {
				table[b][n] = bit + 1
				n++
			}
		}
	}
	return table
}()

//go:noescape
func cutAVX2(k *kernel, positions *[256][8]uint8, text []byte, pos int, cuts []uint32, marks []uint8, compress bool) (rows, next int)

// gatherAVX2 takes a multiple of four spans, and at least four.
//
//go:noescape
func gatherAVX2(spans []column.Span, cuts []uint32, step int)

// asciiPrefixAVX2 returns how far the text is ASCII, rounded down to a multiple of 128.
//
//go:noescape
func asciiPrefixAVX2(text []byte) int
