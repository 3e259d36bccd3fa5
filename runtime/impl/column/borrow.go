package column

import "unsafe"

// Borrow views b as a string without copying. The string is good only while b is unchanged; whatever keeps it longer
// must clone it.
func Borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Lend views s as bytes without copying. The bytes must not be changed.
func Lend(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Memory views fixed-width numbers as the bytes that hold them, in the machine's byte order.
func Memory[T int32 | int64 | uint32 | uint64 | float32 | float64](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
}
