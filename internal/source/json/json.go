// Package json reads JSON Lines, arrays, concatenated objects and documents into blocks of cells.
package json

import (
	"errors"
	"io"

	"github.com/cupel-data/cupel/internal/source/feed"
)

// Open starts to read UTF-8 text. The format is "jsonl", "json" or "", and is only a hint unless the request declares
// it.
func Open(text io.Reader, format string, request feed.Request) (feed.Reader, error) {
	return nil, errors.ErrUnsupported
}

// NewDecoder returns a decoder of raw records that are JSON objects.
func NewDecoder(layout *feed.Layout, request feed.Request) (feed.Decoder, error) {
	return nil, errors.ErrUnsupported
}
