package csv

import (
	"encoding/binary"
	"math/bits"
)

// kernel cuts ordinary records: those of the right width that end in a line end, and whose quotes all enclose whole
// cells. The assembly reads its fields by name.
type kernel struct {
	delimiter, quote byte
	// quotes is all ones if the dialect has a quote, and multiline if a quoted cell may hold a line end; else zero.
	quotes, multiline uint64
	width             int
}

// The marks that the kernel puts on a record.
const (
	hasQuotes        = 1
	hasDoubledQuotes = 2
)

const (
	// stride is how many bytes the kernel looks at in one step. That many must be readable after the text.
	stride = 64
	// spareCuts is how many entries the kernel may scribble on after those of its last record.
	spareCuts = stride + 8
)

// cutPortable cuts records from text[pos] on, passing over empty lines, until it has as many as there are marks or
// meets one that is not ordinary. It returns their number and the position after them. Each record gets a mark and
// width+1 cuts: where each cell starts, and where one more would.
func (k *kernel) cutPortable(text []byte, pos int, cuts []uint32, marks []uint8) (rows, next int) {
	for ; rows < len(marks); rows++ {
		for pos < len(text) && isLineEnd(text[pos]) {
			pos++
		}
		end, mark := k.cutRecord(text, pos, cuts[rows*(k.width+1):])
		if end < 0 {
			break
		}
		marks[rows], pos = mark, end+1
	}
	return rows, pos
}

// cutRecord returns the position of the record's line end, or -1.
func (k *kernel) cutRecord(text []byte, start int, cuts []uint32) (end int, mark uint8) {
	cuts[0] = uint32(start)
	n := 1
	// What the previous step's last byte was: a delimiter, within quotes (all ones), a closing quote.
	afterDelimiter, inside, afterClosing := uint64(1), uint64(0), uint64(0)
	for at := start; at < len(text) && n <= k.width; at += stride {
		delimiters, ends, quotes := k.classify((*[stride]byte)(text[at : at+stride]))
		if quotes|inside|afterClosing != 0 {
			inside ^= prefixXor(quotes)
			opening, closing := quotes&inside, quotes&^inside
			delimiters &^= inside
			ends &^= inside & k.multiline
			record := ends ^ (ends - 1)
			afterClosing |= closing << 1
			misplaced := opening&^(delimiters<<1|afterDelimiter|afterClosing) | afterClosing&^(delimiters|ends|opening)
			if (misplaced|ends&inside)&record != 0 {
				return -1, 0
			}
			if quotes&record != 0 {
				mark |= hasQuotes
			}
			if opening&afterClosing&record != 0 {
				mark |= hasDoubledQuotes
			}
			inside, afterClosing = -(inside >> 63), closing>>63
		}
		afterDelimiter = delimiters >> 63
		for found := (delimiters | ends) & (ends ^ (ends - 1)); found != 0; found &= found - 1 {
			cuts[n] = uint32(at + 1 + bits.TrailingZeros64(found))
			n++
		}
		if ends != 0 {
			if end = at + bits.TrailingZeros64(ends); end < len(text) && n == k.width+1 {
				return end, mark
			}
			break
		}
	}
	return -1, 0
}

// classify returns a bit for each byte that is a delimiter, a line end and a quote.
func (k *kernel) classify(chunk *[stride]byte) (delimiters, ends, quotes uint64) {
	const (
		ones   = 0x0101010101010101
		low    = 0x7f * ones
		high   = 0x80 * ones
		gather = 0x0002040810204081 // brings the high bits of eight bytes together in the top one
	)
	delimiter, quote := uint64(k.delimiter)*ones, uint64(k.quote)*ones
	// Line ends and quotes are few, so one cheap test finds a superset of them, which is then sorted byte by byte.
	var rare uint64
	for i := 0; i < stride; i += 8 {
		word := binary.LittleEndian.Uint64(chunk[i:])
		d, q := word^delimiter, word^quote
		delimiters = delimiters>>8 | (high&^(d&low+low|d)*gather)&(0xff<<56)
		rare = rare>>8 | (((word-('\r'+1)*ones)|(q-ones))&^word&high*gather)&(0xff<<56)
	}
	for rare &^= delimiters; rare != 0; rare &= rare - 1 {
		switch chunk[bits.TrailingZeros64(rare)%stride] {
		case '\n', '\r':
			ends |= rare & -rare
		case k.quote:
			quotes |= rare & -rare
		}
	}
	return delimiters, ends, quotes & k.quotes
}

// prefixXor sets each bit that has an odd number of set bits at or below it.
func prefixXor(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}
