package source

import (
	"encoding/hex"
	"io"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/cupel-data/cupel/internal/source/feed"
)

// digest hashes a file's stream as it is read.
type digest struct {
	mu     sync.Mutex
	stream io.Reader
	hash   *xxh3.Hasher
	err    error
}

func newDigest(file feed.File) *digest {
	stream := file.Stream
	if stream == nil {
		stream = io.NewSectionReader(file.At, 0, file.Size)
	}
	return &digest{stream: stream, hash: xxh3.New()}
}

// Digest returns what a Reader's Digest would, without reading the file's records.
func Digest(file feed.File) (string, error) { return newDigest(file).sum() }

func (d *digest) Read(buf []byte) (n int, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err == nil {
		n, d.err = d.stream.Read(buf)
		_, _ = d.hash.Write(buf[:n]) // it never fails
	}
	return n, d.err
}

// finishBeside hashes the stream in the background, for a format that is read by position instead.
func (d *digest) finishBeside() { go d.drain() }

func (d *digest) drain() {
	buf := chunks.Get().(*chunk)
	defer chunks.Put(buf)
	for {
		if _, err := d.Read(buf[:]); err != nil {
			return
		}
	}
}

func (d *digest) sum() (string, error) {
	d.drain()
	d.mu.Lock()
	defer d.mu.Unlock()
	if !feed.AtEnd(d.err) {
		return "", d.err
	}
	sum := d.hash.Sum128().Bytes()
	return hex.EncodeToString(sum[:]), nil
}

// stop waits for a read that is under way, and fails those that follow.
func (d *digest) stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err == nil {
		d.err = errClosed
	}
}
