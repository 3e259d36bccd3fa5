package s3

import (
	"io"
	"math/bits"
	"sync"
)

// pools holds spare buffers by the power of two that is their capacity.
var pools [32]sync.Pool

func takeBuffer(size int) []byte {
	class := bits.Len(uint(max(size, 4096) - 1))
	if spare, ok := pools[class].Get().(*[]byte); ok {
		return (*spare)[:size]
	}
	return make([]byte, size, 1<<class)
}

func giveBuffer(buffer []byte) {
	pools[bits.Len(uint(cap(buffer)-1))].Put(&buffer)
}

// pageBytes is the step in which a writer's memory grows, so that the many small files of a load hold little.
const pageBytes = 64 << 10

// pages is a request's body in pieces, all but the last of one length.
type pages [][]byte

func (p pages) size() int64 {
	if len(p) == 0 {
		return 0
	}
	return int64(len(p)-1)*int64(len(p[0])) + int64(len(p[len(p)-1]))
}

// add copies in as much of data as the last page, or a new one, holds.
func (p *pages) add(data []byte) int {
	if len(*p) == 0 || len((*p)[len(*p)-1]) == pageBytes {
		*p = append(*p, takeBuffer(pageBytes)[:0])
	}
	last := &(*p)[len(*p)-1]
	n := min(len(data), pageBytes-len(*last))
	*last = append(*last, data[:n]...)
	return n
}

func (p pages) release() {
	for _, page := range p {
		giveBuffer(page)
	}
}

// reader can seek, which lets the SDK send the body again.
func (p pages) reader() *io.SectionReader { return io.NewSectionReader(p, 0, p.size()) }

// ReadAt serves reader, which never asks beyond the end.
func (p pages) ReadAt(into []byte, offset int64) (n int, err error) {
	for n < len(into) {
		at, step := offset+int64(n), int64(len(p[0]))
		n += copy(into[n:], p[at/step][at%step:])
	}
	return n, nil
}
