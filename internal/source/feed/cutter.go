package feed

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
)

const (
	// DefaultBlockBytes keeps a block in a core's own cache while it is mapped. Scanning alone is as fast with half or
	// twice as much.
	DefaultBlockBytes = 256 << 10
	// Slack is the spare capacity that follows a block's bytes, so that a wide load may run past the last of them.
	Slack = 128
	// firstBlockBytes is where the size of blocks starts, so that a small file needs only a small buffer.
	firstBlockBytes = 32 << 10
)

// Cutter cuts a stream into numbered blocks of whole lines, for several workers at once.
type Cutter struct {
	// CR makes a carriage return end a line, as a line feed does. Set it before the first call.
	CR bool
	// Start is how many bytes of the text came before the stream, for messages.
	Start int64

	mu        sync.Mutex
	stream    io.Reader
	size      int // of the next read
	maxSize   int
	lineLimit int
	carry     []byte // the start of a line, left from the last read
	offset    int64  // of carry in the stream
	seq       int
	err       error
}

// NewCutter returns a cutter of blocks of about blockBytes, or of the tuned size for zero. It refuses a line that is
// longer than lineLimit, whatever the size of the blocks.
func NewCutter(stream io.Reader, blockBytes, lineLimit int) *Cutter {
	// With reads no longer than the limit, only the first line of a block can be over it.
	maxSize := min(cmp.Or(blockBytes, DefaultBlockBytes), lineLimit)
	return &Cutter{stream: stream, size: min(maxSize, firstBlockBytes), maxSize: maxSize, lineLimit: lineLimit}
}

// Next reads the next block into buf, which it grows as needed, and returns it with its number. A block is never
// empty, ends in a line end unless it is the stream's last, and has Slack after it. An error, io.EOF included, uses up
// no number, comes with the emptied buffer, and is returned by every later call.
func (c *Cutter) Next(buf []byte) (block []byte, seq int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return buf[:0], 0, c.err
	}
	block, c.err = c.read(buf[:0])
	if len(block) == 0 {
		return block, 0, c.err
	}
	c.offset += int64(len(block))
	c.size = min(2*c.size, c.maxSize)
	c.seq++
	return block, c.seq - 1, nil
}

// Pass uses up a number without reading, for a block that the caller fills from what it has held back.
func (c *Cutter) Pass() (seq int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seq++
	return c.seq - 1
}

func (c *Cutter) read(buf []byte) ([]byte, error) {
	buf = append(slices.Grow(buf, len(c.carry)+c.size+Slack), c.carry...)
	for {
		start := len(buf)
		buf = slices.Grow(buf, c.size+Slack)
		n, err := Fill(c.stream, buf[start:start+c.size])
		buf = buf[:start+n]
		if err != nil && !AtEnd(err) {
			return buf[:0], err
		}
		if len(buf) > c.lineLimit && c.lastLineEnd(buf[start:c.lineLimit+1]) < 0 {
			return buf[:0], RecordTooLong(fmt.Sprintf("the line that starts at byte %d", c.Start+c.offset), c.lineLimit)
		}
		if AtEnd(err) {
			return buf, io.EOF
		}
		if i := c.lastLineEnd(buf[start:]); i >= 0 {
			end := start + i + 1
			c.carry = append(c.carry[:0], buf[end:]...)
			return buf[:end], nil
		}
	}
}

func (c *Cutter) lastLineEnd(text []byte) int {
	if !c.CR {
		return bytes.LastIndexByte(text, '\n')
	}
	for i, b := range slices.Backward(text) {
		if b == '\n' || b == '\r' {
			return i
		}
	}
	return -1
}

// Fill reads until buf is full or the stream fails or ends. Unlike io.ReadFull it hands on the stream's own error, so
// that a stream which was cut short is not mistaken for one that ended.
func Fill(stream io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = stream.Read(buf[n:])
		n += more
	}
	return n, err
}
