//go:build !purego

package csv

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT && cpu.X86.HasPCLMULQDQ

// cut is cutPortable, done with AVX2 where the processor has it.
func (k *kernel) cut(text []byte, pos int, cuts []uint32, marks []uint8) (rows, next int) {
	if !hasAVX2 {
		return k.cutPortable(text, pos, cuts, marks)
	}
	// The assembly checks no bounds.
	_, _ = text[:len(text)+stride], cuts[:len(marks)*(k.width+1)+spareCuts]
	return cutAVX2(k, &bitPositions, text, pos, cuts, marks)
}

// bitPositions lists, for each byte, the positions of its set bits, counted from 1.
var bitPositions = func() (table [256][8]uint8) {
	for b := range table {
		n := 0
		for bit := range uint8(8) {
			if b>>bit&1 != 0 {
				table[b][n] = bit + 1
				n++
			}
		}
	}
	return table
}()

//go:noescape
func cutAVX2(k *kernel, positions *[256][8]uint8, text []byte, pos int, cuts []uint32, marks []uint8) (rows, next int)
