package charset

import (
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"github.com/cupel-data/cupel/internal/source/feed"
)

// wide decodes UTF-16 or UTF-32. These can spell the replacement character, so strict could not tell it from the one
// that x/text puts for half a surrogate pair, as is left when a database cuts a text in the middle of an emoji.
type wide struct {
	transform.NopResetter
	unitBytes int
	bigEndian bool
}

var wideForms = map[string]wide{
	utf16LE: {unitBytes: 2}, "utf-32le": {unitBytes: 4},
	utf16BE: {unitBytes: 2, bigEndian: true}, "utf-32be": {unitBytes: 4, bigEndian: true},
}

func (w wide) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const longest = 4 // bytes of a character, in every form
	for read < len(src) {
		if len(src)-read < longest && !atEOF {
			return written, read, transform.ErrShortSrc
		}
		if len(dst)-written < longest {
			return written, read, transform.ErrShortDst
		}
		if w.unitBytes == 2 && len(src)-read >= 2 {
			if r := w.unit16(src[read:]); r < utf8.RuneSelf {
				dst[written] = byte(r)
				written, read = written+1, read+2
				continue
			}
		}
		r, size := w.next(src[read:])
		if read += size; utf8.ValidRune(r) {
			written += utf8.EncodeRune(dst[written:], r)
		} else {
			written += copy(dst[written:], spoiled)
		}
	}
	return written, read, nil
}

// next returns the first character, which may be no valid rune, and its size.
func (w wide) next(src []byte) (r rune, size int) {
	switch {
	case string(src) == feed.CtrlZ: // Windows' copy adds the one byte to files that it joins, whatever their encoding
		return rune(src[0]), 1
	case len(src) < w.unitBytes:
		return -1, len(src)
	case w.unitBytes == 4:
		return w.unit32(src), 4
	}
	if r = w.unit16(src); utf16.IsSurrogate(r) && len(src) >= 4 {
		if pair := utf16.DecodeRune(r, w.unit16(src[2:])); pair != utf8.RuneError {
			return pair, 4
		}
	}
	return r, 2
}

func (w wide) unit16(src []byte) rune {
	if w.bigEndian {
		return rune(src[0])<<8 | rune(src[1])
	}
	return rune(src[1])<<8 | rune(src[0])
}

func (w wide) unit32(src []byte) rune {
	if w.bigEndian {
		return w.unit16(src)<<16 | w.unit16(src[2:])
	}
	return w.unit16(src[2:])<<16 | w.unit16(src)
}
