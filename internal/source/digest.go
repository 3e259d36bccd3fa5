package source

import (
	"encoding/hex"
	"errors"
	"io"
	"math"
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

	// position is where the next read starts. Bytes from hashed up to it are reserved, and hashed in order once read.
	position, hashed int64
	caughtUp         sync.Cond
}

func newDigest(file feed.File) *digest {
	stream := file.Stream
	if stream == nil {
		stream = io.NewSectionReader(file.At, 0, file.Size)
	}
	d := &digest{stream: stream, hash: xxh3.New()}
	d.caughtUp.L = &d.mu
	return d
}

// reader returns the file's stream, which is a feed.Shared if the file is local.
func (d *digest) reader(file feed.File) io.Reader {
	if file.Local {
		return localFile{d, file.At}
	}
	return d
}

// Digest returns what a Reader's Digest would, without reading the file's records.
func Digest(file feed.File) (string, error) { return newDigest(file).sum() }

func (d *digest) Read(buf []byte) (n int, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.await(d.position); d.err == nil {
		n, d.err = d.stream.Read(buf)
		d.position += int64(n)
		d.add(buf[:n])
	}
	return n, d.err
}

// await returns once the bytes before offset are hashed, or never will be.
func (d *digest) await(offset int64) {
	for d.hashed < offset && d.err == nil {
		d.caughtUp.Wait()
	}
}

func (d *digest) add(next []byte) {
	_, _ = d.hash.Write(next) // it never fails
	d.hashed += int64(len(next))
}

// localFile is the feed.Shared of a digest.
type localFile struct {
	*digest
	at io.ReaderAt
}

// Probe needs no lock: only the one worker that cuts a block moves the position.
func (f localFile) Probe(buf []byte, distance int) bool {
	n, _ := f.at.ReadAt(buf, f.position+int64(distance)) // Read will meet the error again
	return n == len(buf)
}

func (f localFile) Reserve(n int) (offset int64) {
	offset = f.position
	f.position += int64(n)
	f.stream = io.NewSectionReader(f.at, f.position, math.MaxInt64)
	return offset
}

func (f localFile) ReadReserved(buf []byte, offset int64) error {
	n, err := f.at.ReadAt(buf, offset)
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.caughtUp.Broadcast()
	switch f.await(offset); {
	case f.err != nil:
	case n == len(buf):
		f.add(buf)
	case feed.AtEnd(err):
		f.err = errShrank
	default:
		f.err = err
	}
	return f.err
}

var errShrank = errors.New("the file became shorter while it was being read")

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
