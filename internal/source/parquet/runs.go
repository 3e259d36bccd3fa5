package parquet

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

var errShortRuns = errors.New("a page has fewer levels or dictionary indices than values")

// runs reads Parquet's hybrid of repeated and bit-packed runs, in which levels and dictionary indices are kept. A copy
// is a bookmark. Its data has spare capacity for a word.
type runs struct {
	data  []byte
	width uint
	next  int // the offset of the next run's header

	left   int // values in the current run
	packed bool
	value  uint32 // of a repeated run
	bit    uint   // the position in data of a packed run's next value
}

// advance moves to the next run that has values.
func (r *runs) advance() {
	for r.left == 0 {
		head, n := binary.Uvarint(r.data[r.next:])
		if n <= 0 || head >= 1<<33 {
			panic(errShortRuns)
		}
		r.next += n
		r.left, r.packed = int(head>>1), head&1 == 1
		size, rest := int(r.width+7)/8, len(r.data)-r.next
		if r.packed {
			size, r.left, r.bit = r.left*int(r.width), r.left*8, uint(r.next)*8
			if size > rest { // some writers leave out the last run's padding
				size, r.left = rest, rest*8/int(r.width)
			}
		} else if size > rest {
			panic(errShortRuns)
		} else {
			r.value = binary.LittleEndian.Uint32(r.data[r.next:r.next+4]) & uint32(1<<(8*size)-1)
		}
		r.next += size
	}
}

// read fills dst.
func (r *runs) read(dst []uint32) {
	for len(dst) > 0 {
		r.advance()
		part := dst[:min(len(dst), r.left)]
		if r.packed {
			unpack(part, r.data[:cap(r.data)], r.bit, r.width)
			r.bit += uint(len(part)) * r.width
		} else {
			for i := range part {
				part[i] = r.value
			}
		}
		r.left -= len(part)
		dst = dst[len(part):]
	}
}

func unpack(dst []uint32, data []byte, bit, width uint) {
	mask := uint64(1)<<width - 1
	if width <= 14 { // four values and a shift of up to 7 bits fit in a word
		for ; len(dst) >= 4; dst, bit = dst[4:], bit+4*width {
			w := binary.LittleEndian.Uint64(data[bit>>3:bit>>3+8]) >> (bit & 7)
			dst[0], dst[1] = uint32(w&mask), uint32(w>>(width&63)&mask)
			dst[2], dst[3] = uint32(w>>(2*width&63)&mask), uint32(w>>(3*width&63)&mask)
		}
	}
	for i := range dst {
		dst[i] = uint32(binary.LittleEndian.Uint64(data[bit>>3:bit>>3+8]) >> (bit & 7) & mask)
		bit += width
	}
}

// skip passes over n values.
func (r *runs) skip(n int) {
	for n > 0 {
		r.advance()
		k := min(n, r.left)
		r.bit += uint(k) * r.width
		r.left -= k
		n -= k
	}
}

// count passes over n levels and returns how many are the given one, which is the greatest.
func (r *runs) count(n int, level uint32) (count int) {
	for n > 0 {
		r.advance()
		k := min(n, r.left)
		switch {
		case !r.packed:
			if r.value == level {
				count += k
			}
		case r.width == 1:
			k = min(k, 56)
			w := binary.LittleEndian.Uint64(r.data[r.bit>>3:r.bit>>3+8]) >> (r.bit & 7)
			count += bits.OnesCount64(w & (1<<k - 1))
		default:
			var levels [64]uint32
			k = min(k, len(levels))
			unpack(levels[:k], r.data[:cap(r.data)], r.bit, r.width)
			for _, l := range levels[:k] {
				if l == level {
					count++
				}
			}
		}
		r.skip(k)
		n -= k
	}
	return count
}

// takeRecords passes over repetition levels until it has seen the start of so many records and the next level would
// start another, or until it has passed limit levels. It returns the levels passed and the records started.
func (r *runs) takeRecords(records, limit int) (levels, started int) {
	for levels < limit {
		r.advance()
		k := min(limit-levels, r.left)
		if r.packed {
			var some [64]uint32
			k = min(k, len(some))
			unpack(some[:k], r.data[:cap(r.data)], r.bit, r.width)
			for i, level := range some[:k] {
				if level == 0 && started == records {
					r.skip(i)
					return levels + i, started
				} else if level == 0 {
					started++
				}
			}
		} else if r.value == 0 {
			if k = min(k, records-started); k == 0 {
				break
			}
			started += k
		}
		r.skip(k)
		levels += k
	}
	return levels, started
}
