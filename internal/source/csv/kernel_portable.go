//go:build !amd64 || purego

package csv

func (k *kernel) cut(text []byte, pos int, cuts []uint32, marks []uint8) (rows, next int) {
	return k.cutPortable(text, pos, cuts, marks)
}
