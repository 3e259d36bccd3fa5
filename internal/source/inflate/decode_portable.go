//go:build !amd64 || purego

package inflate

func (m *memory) decode(bit, inputEnd, out int) (nextBit, nextOut int, stop entry) {
	return m.decodePortable(bit, inputEnd, out)
}
