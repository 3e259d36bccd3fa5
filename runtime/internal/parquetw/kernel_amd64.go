//go:build !purego

package parquetw

import "golang.org/x/sys/cpu"

var vectorized = cpu.X86.HasAVX2 && cpu.X86.HasAES

// findShort's twins hash differently, so a table must be filled through only one of them.
func findShort(indices []uint16, values []byte, slots []uint16, keys []stringKey) (count, size, slot int) {
	if !vectorized {
		return findShortPortable(indices, values, slots, keys)
	}
	return findShortAVX2(indices, values[:len(values)+slack][:len(values)], slots, keys)
}

func packStrings(out []byte, values []string, rows []int32) (count, size int) {
	if !vectorized {
		return packStringsPortable(out, values, rows)
	}
	return packStringsAVX2(out, values, rows)
}

//go:noescape
func findShortAVX2(indices []uint16, values []byte, slots []uint16, keys []stringKey) (count, size, slot int)

// packStringsAVX2 may read past the end of a short string, but never into another page of memory. It stops at a row
// that values lacks.
//
//go:noescape
func packStringsAVX2(out []byte, values []string, rows []int32) (count, size int)
