package disk

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/cupel-data/cupel/runtime/internal/store"
)

// Open reads the version given. A file that is renamed over or removed afterwards can still be read to its end; one
// that is changed in place fails the next read.
func (s *Store) Open(ctx context.Context, object store.Object) (store.Reader, error) {
	path, err := s.path(ctx, object.Key)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if absent(err) {
		return nil, notFound(path)
	}
	if err != nil {
		return nil, err
	}
	r := &reader{ctx: ctx, file: file, object: object}
	if err := r.verify(); err != nil {
		file.Close()
		return nil, err
	}
	return r, nil
}

type reader struct {
	ctx    context.Context
	file   *os.File
	object store.Object
	offset int64
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.ReadAt(p, r.offset)
	r.offset += int64(n)
	if n > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

// ReadAt looks at the file after every read, not only the last: torn bytes that reached a parser would be taken for
// bad data before the end was seen.
func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.file.ReadAt(p, offset)
	if err := r.verify(); err != nil {
		return 0, err
	}
	return n, err
}

func (r *reader) verify() error {
	info, err := r.file.Stat()
	if err == nil && !isVersion(info, r.object) {
		return changed(r.file.Name())
	}
	return err
}

func (r *reader) Local() bool { return true }

func (r *reader) Close() error { return r.file.Close() }
