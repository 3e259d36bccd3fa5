package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/internal/source/charset"
	"github.com/cupel-data/cupel/internal/source/feed"
)

// content is a file, an archive's member, or what is left of either once a compressor's layer is off.
type content struct {
	name   string
	stream *feed.Peeker
	// at and size are set when the same bytes can be read by position.
	at   io.ReaderAt
	size int64
}

// member is one file of a known format, with the layers that were peeled off to reach it.
type member struct {
	feed.Reader
	// label is the name within an archive, for messages.
	label string
	// layers are the decompressors, outermost first.
	layers  []*unpacker
	spooled *os.File
}

// mostLayers allows for a compressed file that was zipped or compressed again, and stops one that contains itself.
const mostLayers = 3

var errEmpty = feed.Refuse("the file is empty")

// open leaves nothing to be closed when it fails.
func (m *member) open(c content, request feed.Request, grown *expansion) (err error) {
	if m.Reader, err = m.peel(c, request, grown); err != nil {
		err = m.explain(err)
		m.close()
		return err
	}
	layout := m.Layout()
	layout.Member = m.label
	var names []string
	for _, layer := range m.layers {
		names = append(names, layer.name)
	}
	layout.Compression = strings.Join(names, "+")
	return nil
}

// peel takes off compressors until it meets a format.
func (m *member) peel(c content, request feed.Request, grown *expansion) (feed.Reader, error) {
	head, err := c.stream.Peek(signatureBytes)
	if err != nil {
		return nil, err
	}
	k := identify(head)
	switch {
	case k == plainText:
		return openText(c, request)
	case k.isBinaryFormat():
		if c.at == nil && k.isIndexed() {
			if c, err = m.spool(c); err != nil {
				return nil, err
			}
		}
		return openBinaryFormat(k, c, request)
	case (k == gzipStream || k == zstdStream) && len(m.layers) < mostLayers:
		name, decompress := "gzip", newGzip
		if k == zstdStream {
			name, decompress = "zstd", newZstd
		}
		return m.peel(content{name: c.name, stream: m.unpack(name, c.stream, decompress, request, grown)}, request, grown)
	default:
		return nil, refuseKind(k)
	}
}

func (m *member) unpack(name string, packed io.Reader, d decompressor, request feed.Request, grown *expansion) *feed.Peeker {
	layer := startUnpacker(name, packed, d, grown.meter(len(m.layers) == 0, request.Limits().Expansion))
	m.layers = append(m.layers, layer)
	return feed.NewPeeker(layer)
}

func openText(c content, request feed.Request) (feed.Reader, error) {
	text, err := charset.Decode(c.stream, request.Source.Encoding, func(head []byte) bool {
		return looksBinary(head, request.Source.Delimiter)
	})
	if err != nil {
		return nil, err
	}
	head, err := text.Peek(feed.EvidenceBytes)
	if err != nil {
		return nil, err
	}
	if len(head) < feed.EvidenceBytes && len(bytes.TrimSpace(head)) == 0 {
		return nil, errEmpty
	}
	format, err := textFormat(c.name, head, request)
	if err != nil {
		return nil, err
	}
	reader, err := openTextFormat(format, text.Peeker, request)
	if err != nil {
		return nil, err
	}
	layout := reader.Layout()
	layout.Encoding = text.Encoding
	layout.Warnings = slices.Concat(text.Warnings, layout.Warnings)
	return reader, nil
}

// spool copies compressed content to a temporary file, for a format that must be read by position.
func (m *member) spool(c content) (_ content, err error) {
	if m.spooled, err = os.CreateTemp("", "cupel-*"); err != nil {
		return c, err
	}
	// Where an open file can be removed, even a kill leaves nothing behind; elsewhere close removes it.
	_ = os.Remove(m.spooled.Name())
	c.at = m.spooled
	c.size, err = io.Copy(m.spooled, c.stream)
	return c, err
}

// finish reads what the format left unread of a compressed stream, since its checksum comes last.
func (m *member) finish() error {
	if len(m.layers) == 0 {
		return nil
	}
	if _, err := io.Copy(io.Discard, m.layers[len(m.layers)-1]); err != nil {
		return m.explain(err)
	}
	return nil
}

// explain adds the member's name to a fault in its data.
func (m *member) explain(err error) error {
	if m.label == "" || !feed.IsBadInput(err) {
		return err
	}
	return fmt.Errorf("in the archive's member %q: %w", m.label, err)
}

func (m *member) close() {
	if closer, ok := m.Reader.(io.Closer); ok {
		_ = closer.Close()
	}
	for _, layer := range slices.Backward(m.layers) {
		layer.stop()
	}
	if m.spooled != nil {
		_ = errors.Join(m.spooled.Close(), os.Remove(m.spooled.Name()))
	}
}
