// Package charset settles a text's encoding, and turns the text into UTF-8.
package charset

import (
	"bufio"
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"github.com/cupel-data/cupel/internal/source/charset/catalog"
	"github.com/cupel-data/cupel/internal/source/feed"
)

// Text is a stream of UTF-8 with no byte-order mark. Bytes that were not valid in their encoding are not valid in it.
type Text struct {
	*feed.Peeker
	// Encoding is what the text was delivered in.
	Encoding string
	Warnings []string
}

const (
	utf8Name    = "utf-8"
	utf16LE     = "utf-16le"
	utf16BE     = "utf-16be"
	windows1252 = "windows-1252"
)

// marks are the byte-order marks. That of UTF-32LE comes first, since it starts with that of UTF-16LE.
var marks = []struct{ mark, name string }{
	{"\xff\xfe\x00\x00", "utf-32le"}, {"\x00\x00\xfe\xff", "utf-32be"},
	{"\xff\xfe", utf16LE}, {"\xfe\xff", utf16BE}, {byteOrderMark, utf8Name},
}

const byteOrderMark = "\ufeff"

// Decode settles the encoding: by a byte-order mark, or as declared, or on the evidence of the first MiB. What
// isBinary says is no text at all is passed on as it is, for the caller to refuse.
func Decode(stream *feed.Peeker, declared string, isBinary func(head []byte) bool) (Text, error) {
	head, err := stream.Peek(feed.EvidenceBytes)
	if err != nil {
		return Text{}, err
	}
	text := Text{Peeker: stream}
	if text.Encoding, err = settle(head, declared, isBinary); err != nil {
		return Text{}, err
	}
	if text.Encoding == windows1252 && declared == "" {
		text.Warnings = []string{"the file is not UTF-8, and was read as Windows-1252; " +
			"set source.encoding to confirm or correct that"}
	}
	if text.Encoding != utf8Name {
		decoder, err := newDecoder(text.Encoding)
		if err != nil {
			return Text{}, err
		}
		text.Peeker = feed.NewPeeker(transform.NewReader(bufio.NewReaderSize(stream, 64<<10), decoder))
	}
	// A file that was saved twice over may have two marks.
	for {
		if start, err := text.Peek(len(byteOrderMark)); err != nil || string(start) != byteOrderMark {
			return text, err
		}
		text.Discard(len(byteOrderMark))
	}
}

func settle(head []byte, declared string, isBinary func([]byte) bool) (string, error) {
	for _, m := range marks {
		if bytes.HasPrefix(head, []byte(m.mark)) {
			return m.name, nil
		}
	}
	order := utf16Order(head)
	switch name := catalog.Canonical(declared); name {
	case "":
	case "utf-16":
		if order == "" {
			return "", feed.Refuse("the file does not show its byte order; set source.encoding to utf-16le or utf-16be")
		}
		return order, nil
	default:
		return name, nil
	}
	switch {
	case order != "":
		return order, nil
	case utf8.Valid(head) || isBinary(head):
		return utf8Name, nil
	}
	return settleInvalid(head)
}

// settleInvalid tells UTF-8 with a few broken characters, which cost only their rows, from text in another encoding.
func settleInvalid(head []byte) (string, error) {
	valid, invalid, first := 0, 0, 0
	for i := 0; i < len(head) && (len(head) < feed.EvidenceBytes || utf8.FullRune(head[i:])); {
		r, size := utf8.DecodeRune(head[i:])
		if size > 1 {
			valid++
		} else if r == utf8.RuneError {
			if invalid++; invalid == 1 {
				first = i
			}
		}
		i += size
	}
	switch {
	case valid >= invalid:
		return utf8Name, nil
	case valid*50 < invalid && isWestern(head): // now and then Windows-1252 spells a UTF-8 character by chance
		return windows1252, nil
	}
	return "", feed.Refuse("the file is neither UTF-8 nor Western text in Windows-1252 (line %d has the byte 0x%02X); "+
		"set source.encoding, for example to windows-1250, windows-1251, shift_jis or gbk",
		1+bytes.Count(head[:first], []byte("\n")), head[first])
}

// utf16Order recognises UTF-16 by the zero bytes of its ASCII characters, and returns "" for anything else.
func utf16Order(head []byte) string {
	head = head[:min(len(head), 4<<10)]
	little, big, controls := 0, 0, 0
	for i := 0; i+1 < len(head); i += 2 {
		a, b := head[i], head[i+1]
		switch {
		case a != 0 && b != 0:
		case a|b < ' ' && a|b != '\t' && a|b != '\n' && a|b != '\r':
			controls++
		case b == 0:
			little++
		default:
			big++
		}
	}
	switch most := max(little, big); {
	case most < 2 || most*16 < len(head) || (min(little, big)+controls)*8 > most:
		return ""
	case little > big:
		return utf16LE
	default:
		return utf16BE
	}
}

func newDecoder(name string) (transform.Transformer, error) {
	if form, ok := wideForms[name]; ok {
		return form, nil
	}
	found := catalog.Find(name)
	if found == nil {
		return nil, feed.Refuse("source.encoding is %q, which is unknown; use a name such as utf-8, windows-1252 or shift_jis", name)
	}
	return strict{found.NewDecoder()}, nil
}

// spoiled is no UTF-8, and as long as the replacement character.
const spoiled = "\xff\xff\xff"

// strict spoils the replacement character that a decoder puts for a byte with no meaning, so that the value is
// rejected as invalid instead of being stored changed.
type strict struct{ transform.Transformer }

func (s strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	for rest := dst[:written]; ; {
		i := bytes.Index(rest, []byte("\ufffd"))
		if i < 0 {
			return written, read, err
		}
		rest = rest[i+copy(rest[i:], spoiled):]
	}
}
