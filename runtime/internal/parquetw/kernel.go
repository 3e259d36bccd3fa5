package parquetw

import (
	"encoding/binary"
	"math/bits"
)

// These loops run once for each cell. kernel_amd64.s has twins of them, which halve the cost of a string column.

// longestShort is the length of the longest string that is its own stringKey.
const longestShort = 28

// stringKey identifies a string. That of a short one is its PLAIN encoding, followed by zeros.
type stringKey [4]uint64

// shortMasks, read from position longestShort-n, keeps the PLAIN encoding of a string of n bytes.
var shortMasks = func() (masks [64]byte) {
	for i := range 4 + longestShort {
		masks[i] = 0xFF
	}
	return masks
}()

// shortKey returns the key of the string that values starts with. Their capacity must include the slack.
func shortKey(values []byte) stringKey {
	head, le := (*[32]byte)(values[:32]), binary.LittleEndian
	mask := (*[32]byte)(shortMasks[longestShort-le.Uint32(head[:]):])
	return stringKey{
		le.Uint64(head[0:]) & le.Uint64(mask[0:]), le.Uint64(head[8:]) & le.Uint64(mask[8:]),
		le.Uint64(head[16:]) & le.Uint64(mask[16:]), le.Uint64(head[24:]) & le.Uint64(mask[24:]),
	}
}

// findShortPortable sets an index for each of the PLAIN values, until one is long or is not in the hash table. It
// returns their number and size, and the free slot for a short value at which it stopped.
func findShortPortable(indices []uint16, values []byte, slots []uint16, keys []stringKey) (count, size, slot int) {
	for ; size < len(values); count++ {
		length := int(binary.LittleEndian.Uint32(values[size:]))
		if length > longestShort {
			break
		}
		key := shortKey(values[size:])
		high, low := bits.Mul64(key[0]^hashMultiplier, key[1]^0xD6E8FEB86659FD93)
		high, low = bits.Mul64(high^low^key[2], key[3]^hashMultiplier)
		for slot = int(high ^ low); ; slot++ {
			if slot &= len(slots) - 1; slots[slot] == 0 {
				return count, size, slot
			}
			if k := &keys[slots[slot]-1]; (k[0]^key[0])|(k[1]^key[1])|(k[2]^key[2])|(k[3]^key[3]) == 0 {
				break
			}
		}
		indices[count] = slots[slot] - 1
		size += 4 + length
	}
	return count, size, 0
}

// packStringsPortable writes the rows' values in PLAIN encoding for as long as the slack stays free after them. It
// returns their number and size.
func packStringsPortable(out []byte, values []string, rows []int32) (count, size int) {
	for i, row := range rows {
		value := values[row]
		if size+4+len(value)+slack > len(out) {
			return i, size
		}
		binary.LittleEndian.PutUint32(out[size:], uint32(len(value)))
		size += 4 + copy(out[size+4:], value)
	}
	return len(rows), size
}

// selectPresent copies each row's flag to defs, lists in present the rows whose flag is 1, and counts them.
func selectPresent(present []int32, defs, flags []byte, rows []int32) (count int) {
	defs = defs[:len(rows)]
	for i, row := range rows {
		flag := flags[row]
		defs[i], present[count] = flag, row
		count += int(flag)
	}
	return count
}
