package json

import (
	"encoding/binary"
	"math/bits"
)

const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
	lows  = 0x7f7f7f7f7f7f7f7f
)

// skipBrackets returns the end of the object or array at text[i], by counting the brackets that are outside strings.
// It is exact for sound JSON, and verifies nothing. This is the only serial pass over a document's records, so a word
// with no bracket or backslash costs a few instructions: its quotes are only counted.
func skipBrackets(text []byte, i int) (end int, closed bool) {
	if text[i]|0x20 != '{' {
		return i, false
	}
	depth := 0
	var quotes uint64 // odd in bits within a string
	for ; i < len(text); i++ {
		for ; i+8 <= len(text); i += 8 {
			w := binary.LittleEndian.Uint64(text[i : i+8])
			// Less their 0x20 bit the braces are brackets, and the backslash lies between the two.
			folded := w & (0x5f * ones)
			stops := (folded + (0x80-'[')*ones) &^ (folded + (0x7f-']')*ones) &^ w & highs
			x := w ^ '"'*ones
			found := ^(x&lows + lows | x) & highs
			if stops != 0 {
				quotes ^= found & (stops - 1) &^ stops
				i += bits.TrailingZeros64(stops) >> 3
				break
			}
			quotes ^= found
		}
		if i == len(text) {
			break
		}
		switch c := text[i]; {
		case c == '"':
			quotes ^= 1
		case c == '\\':
			i++
		case bits.OnesCount64(quotes)&1 == 1:
		case c|0x20 == '{':
			depth++
		case c|0x20 == '}':
			if depth--; depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(text), false
}
