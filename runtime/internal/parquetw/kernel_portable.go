//go:build !amd64 || purego

package parquetw

func findShort(indices []uint16, values []byte, slots []uint16, keys []stringKey) (count, size, slot int) {
	return findShortPortable(indices, values, slots, keys)
}

func packStrings(out []byte, values []string, rows []int32) (count, size int) {
	return packStringsPortable(out, values, rows)
}
