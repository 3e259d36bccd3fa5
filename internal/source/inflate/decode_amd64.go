//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

var hasBMI2 = cpu.X86.HasBMI2

// decode is decodePortable, done with BMI2 where the processor has it. The two may pause at different symbols.
func (m *memory) decode(bit, inputEnd, out int) (nextBit, nextOut int, stop entry) {
	if hasBMI2 {
		return decodeBMI2(m, bit, inputEnd, out)
	}
	return m.decodePortable(bit, inputEnd, out)
}

//go:noescape
func decodeBMI2(m *memory, bit, inputEnd, out int) (nextBit, nextOut int, stop entry)
