//go:build mips || mips64 || ppc64 || s390x

package parquetw

// Numbers are copied from memory into pages as they lie, so a big-endian build would write wrong values.
var _ = cupelNeedsALittleEndianProcessor
