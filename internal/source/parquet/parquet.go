// Package parquet reads the typed columnar formats, Parquet and Arrow IPC, into blocks of cells.
package parquet

import (
	"errors"
	"io"

	"github.com/cupel-data/cupel/internal/source/feed"
)

// Open starts to read a Parquet file.
func Open(at io.ReaderAt, size int64, request feed.Request) (feed.Reader, error) {
	return nil, errors.ErrUnsupported
}

// OpenArrow starts to read an Arrow IPC file.
func OpenArrow(at io.ReaderAt, size int64, request feed.Request) (feed.Reader, error) {
	return nil, errors.ErrUnsupported
}

// OpenArrowStream starts to read an Arrow IPC stream.
func OpenArrowStream(stream io.Reader, request feed.Request) (feed.Reader, error) {
	return nil, errors.ErrUnsupported
}

// NewDecoder returns a decoder of the raw records of Parquet or Arrow input.
func NewDecoder(layout *feed.Layout, request feed.Request) (feed.Decoder, error) {
	return nil, errors.ErrUnsupported
}
