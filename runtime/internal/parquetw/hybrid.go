package parquetw

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// shortestRun is the run length from which run-length encoding beats bit packing at every width but the smallest.
const shortestRun = 16

// appendHybrid appends values of the given bit width, at most 16, in Parquet's mix of runs and bit-packed groups.
func appendHybrid(dst []byte, values []uint16, width int) []byte {
	packed := 0 // values before this are written
	for i := 0; i+shortestRun <= len(values); {
		// Packed values come in eights, so a run can start only at a multiple of eight from the last.
		ahead := (*[shortestRun]uint16)(values[i:])
		first := ahead[0]
		if (first^ahead[5])|(first^ahead[10])|(first^ahead[15]) != 0 {
			i += 8
			continue
		}
		end := i + 1
		for end < len(values) && values[end] == first {
			end++
		}
		if end-i < shortestRun {
			i += 8
			continue
		}
		dst = appendRun(appendPacked(dst, values[packed:i], width), first, end-i, width)
		packed, i = end, end
	}
	return appendPacked(dst, values[packed:], width)
}

func appendRun(dst []byte, value uint16, count, width int) []byte {
	dst = append(binary.AppendUvarint(dst, uint64(count)<<1), byte(value))
	if width > 8 {
		dst = append(dst, byte(value>>8))
	}
	return dst
}

func appendPacked(dst []byte, values []uint16, width int) []byte {
	if len(values) == 0 {
		return dst
	}
	groups := (len(values) + 7) / 8
	dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
	pos, end := len(dst), len(dst)+groups*width
	dst = slices.Grow(dst, groups*width+16)[:end+16]
	// Multiplying shifts by a constant amount without tying up the one register that x86 shifts by.
	one, two, four := uint64(1)<<width, uint64(1)<<(2*width), uint64(1)<<(4*width)
	carry := uint(64-4*width) & 63
	var last [8]uint16
	for ; len(values) > 0; pos += width {
		v := &last
		if len(values) >= 8 {
			v, values = (*[8]uint16)(values), values[8:]
		} else {
			values = values[copy(last[:], values):]
		}
		lo := uint64(v[0]) + uint64(v[1])*one + (uint64(v[2])+uint64(v[3])*one)*two
		hi := uint64(v[4]) + uint64(v[5])*one + (uint64(v[6])+uint64(v[7])*one)*two
		out := (*[16]byte)(dst[pos:])
		binary.LittleEndian.PutUint64(out[:], lo+hi*four)
		binary.LittleEndian.PutUint64(out[8:], hi>>carry)
	}
	return dst[:end]
}

// appendBits packs bytes that are 0 or 1, least significant bit first.
func appendBits(dst, flags []byte) []byte {
	const gatherLowBits = 0x0102040810204080
	for ; len(flags) >= 8; flags = flags[8:] {
		dst = append(dst, byte(binary.LittleEndian.Uint64(flags)*gatherLowBits>>56))
	}
	if len(flags) > 0 {
		var last [8]byte
		copy(last[:], flags)
		dst = appendBits(dst, last[:])
	}
	return dst
}

// appendFlags is appendHybrid for levels that are 0 or 1. Runs within a page are left to the compressor.
func appendFlags(dst, flags []byte) []byte {
	if bytes.IndexByte(flags, flags[0]^1) < 0 {
		return appendRun(dst, uint16(flags[0]), len(flags), 1)
	}
	return appendBits(binary.AppendUvarint(dst, uint64((len(flags)+7)/8)<<1|1), flags)
}
