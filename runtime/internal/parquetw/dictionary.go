package parquetw

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

const (
	// mostEntries keeps the hash table at most half full, and an index within 16 bits.
	mostEntries = 1 << 15
	// mostDictionaryBytes is the customary limit on a dictionary page.
	mostDictionaryBytes = 1 << 20
	// trialEntries is the size at which a dictionary must show that values come back.
	trialEntries = 1 << 12

	hashMultiplier = 0x9E3779B97F4A7C15
)

// dictionary numbers the distinct values of one column chunk.
type dictionary struct {
	slots []uint16 // entry number plus one; 0 is free
	shift uint

	words   []uint64    // the entries of a column of numbers
	strings []dictEntry // the entries of a column of strings
	plain   []byte      // the entries, as a dictionary page holds them

	indices []uint16 // one for each value
	done    int      // how many of them are set
}

// dictEntry identifies a string of up to 16 bytes by its words alone, and a longer one by its hash and its bytes.
type dictEntry struct {
	lo, hi      uint64
	length, pos uint32
}

func (d *dictionary) entries() int { return len(d.words) + len(d.strings) }

// build numbers count values, and reports whether a dictionary is the smaller way to store them.
func (d *dictionary) build(l *leaf, segments []segment, count int) bool {
	if count == 0 || l.physical == physicalBool || l.physical == physicalInt128 {
		return false
	}
	size := min(bits.Len(uint(count))+1, 16)
	d.slots = slices.Grow(d.slots[:0], 1<<size)[:1<<size]
	clear(d.slots)
	d.shift = uint(64 - size)
	d.words, d.strings, d.plain = d.words[:0], d.strings[:0], d.plain[:0]
	d.indices, d.done = slices.Grow(d.indices[:0], count+8)[:count], 0

	plainBytes := 0
	for _, s := range segments {
		var ok bool
		switch l.physical.width() {
		case 4:
			ok = addWords(d, column.Numbers[uint32](s.values))
		case 8:
			ok = addWords(d, column.Numbers[uint64](s.values))
		default:
			ok = d.addStrings(s.values)
		}
		if !ok {
			return false
		}
		plainBytes += len(s.values)
	}
	for _, word := range d.words {
		d.plain = binary.LittleEndian.AppendUint64(d.plain, word)[:len(d.plain)+l.physical.width()]
	}
	return len(d.plain)+count*d.indexWidth()/8 < plainBytes
}

func (d *dictionary) indexWidth() int { return max(1, bits.Len(uint(d.entries()-1))) }

// mayGrow reports whether another entry is worth adding after the first seen values. Giving up early on a column of
// measurements or identifiers saves most of the hashing: if, leaving runs aside, fewer than one value in sixteen has
// come back by the trial size, there are too many to fit.
func (d *dictionary) mayGrow(seen int) bool {
	if d.entries() != trialEntries {
		return d.entries() < mostEntries
	}
	runs := 1
	for i := 1; i < seen; i++ {
		if d.indices[i] != d.indices[i-1] {
			runs++
		}
	}
	return runs > trialEntries+trialEntries/16 || seen > 4*runs
}

func addWords[T uint32 | uint64](d *dictionary, values []T) bool {
	slots, words, shift := d.slots, d.words, d.shift&63
	indices := d.indices[d.done:][:len(values)]
	for i, value := range values {
		word := uint64(value)
		// Floats differ mostly in their high bits, which a multiplication alone would spread badly.
		slot := ((word ^ word>>32) * hashMultiplier) >> shift
		for {
			index := slots[slot] - 1
			if int(index) >= len(words) {
				if !d.mayGrow(d.done + i) {
					return false
				}
				index, words = uint16(len(words)), append(words, word)
				slots[slot], d.words = index+1, words
			} else if words[index] != word {
				slot = (slot + 1) & uint64(len(slots)-1)
				continue
			}
			indices[i] = index
			break
		}
	}
	d.done += len(values)
	return true
}

// prefixMasks[n] keeps the first n bytes of two little-endian words.
var prefixMasks = func() (masks [17][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

func (d *dictionary) addStrings(values []byte) bool {
	slots, shift, done := d.slots, d.shift&63, d.done
	padded := values[:len(values)+slack]
	for pos := 0; pos < len(values); done++ {
		head := (*[20]byte)(padded[pos:])
		length := binary.LittleEndian.Uint32(head[:])
		end := pos + 4 + int(length)
		var lo, hi uint64
		if length <= 16 {
			lo = binary.LittleEndian.Uint64(head[4:]) & prefixMasks[length][0]
			hi = binary.LittleEndian.Uint64(head[12:]) & prefixMasks[length][1]
		} else {
			lo = xxh3.Hash(values[pos+4 : end])
		}
		high, low := bits.Mul64(lo^hashMultiplier, hi^uint64(length)^0xD6E8FEB86659FD93)
		slot := ((high ^ low) * hashMultiplier) >> shift
		for {
			index := slots[slot] - 1
			if int(index) >= len(d.strings) {
				if len(d.plain)+end-pos > mostDictionaryBytes || !d.mayGrow(done) {
					return false
				}
				index = uint16(len(d.strings))
				slots[slot] = index + 1
				d.strings = append(d.strings, dictEntry{lo: lo, hi: hi, length: length, pos: uint32(len(d.plain))})
				d.plain = append(d.plain, values[pos:end]...)
			} else if e := &d.strings[index]; (e.lo^lo)|(e.hi^hi)|uint64(e.length^length) != 0 ||
				length > 16 && !bytes.Equal(d.plain[e.pos:e.pos+4+length], values[pos:end]) {
				slot = (slot + 1) & uint64(len(slots)-1)
				continue
			}
			d.indices[done] = index
			break
		}
		pos = end
	}
	d.done = done
	return true
}
