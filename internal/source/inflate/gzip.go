package inflate

import (
	"errors"
	"hash/crc32"
	"io"
)

// gzipMember is what a member's trailer must say about the bytes so far.
type gzipMember struct{ crc, size uint32 }

func (g *gzipMember) add(plain []byte) {
	g.crc, g.size = crc32.Update(g.crc, crc32.IEEETable, plain), g.size+uint32(len(plain))
}

// NewGzipReader reads a gzip file: all of its members, as one stream.
func NewGzipReader(stream io.Reader) *Reader {
	r := NewReader(stream)
	r.gzip, r.step = &gzipMember{}, (*Reader).startMember
	return r
}

// The flags of a member's header.
const (
	hasHeaderCRC = 2 << iota
	hasExtra
	hasName
	hasComment
	reserved = 0xe0
)

func (r *Reader) startMember() error {
	const magicAndMethod = 0x08_8b_1f
	start, flags := r.take(24), r.take(8)
	if start != magicAndMethod || flags&reserved != 0 {
		return errors.New("no gzip header where one should be")
	}
	r.bit += 6 * 8 // the time and the system
	extra := 0
	if flags&hasExtra != 0 {
		extra = r.take(16)
	}
	if err := r.skipBytes(func(int) bool { extra--; return extra >= 0 }); err != nil {
		return err
	}
	for _, text := range []int{hasName, hasComment} {
		if flags&text != 0 {
			if err := r.skipBytes(func(b int) bool { return b != 0 }); err != nil {
				return err
			}
			r.bit += 8
		}
	}
	if flags&hasHeaderCRC != 0 {
		r.bit += 16
	}
	// No match may reach into an earlier member.
	*r.gzip, r.unread, r.written = gzipMember{}, 0, 0
	r.lastBlock, r.step = false, (*Reader).startBlock
	return nil
}

// skipBytes passes over bytes for as long as they satisfy the condition. Another byte must follow them.
func (r *Reader) skipBytes(while func(b int) bool) error {
	for ; r.bit < 8*r.filled; r.bit += 8 {
		if err := r.refill(); err != nil || !while(int(r.input[r.bit/8])) {
			return err
		}
	}
	return io.ErrUnexpectedEOF
}

func (r *Reader) endMember() error {
	r.alignToByte()
	if (gzipMember{crc: uint32(r.take(32)), size: uint32(r.take(32))}) != *r.gzip {
		return errors.New("wrong checksum")
	}
	// Tapes and some uploaders pad a file with zeros.
	err := r.skipBytes(func(b int) bool { return b == 0 })
	if r.drained && r.bit == 8*r.filled {
		return io.EOF
	}
	r.step = (*Reader).startMember
	return err
}
