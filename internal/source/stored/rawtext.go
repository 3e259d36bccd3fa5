package stored

import (
	"bytes"
	"unicode/utf8"
)

// escapeBase is where bytes that are not UTF-8 go in an error file's raw column, which is a string: byte b is kept as
// the private-use character escapeBase+b.
const escapeBase = 0x10FE00

// escapeLead is the first byte of every such character.
const escapeLead = 0xF4

func isEscape(r rune) bool { return escapeBase+0x80 <= r && r <= escapeBase+0xFF }

// AppendRawText appends a record as valid UTF-8, from which AppendRawBytes recovers it exactly. A valid record is
// unchanged, unless it uses the 128 characters that stand for bytes.
func AppendRawText(dst, raw []byte) []byte {
	if utf8.Valid(raw) && !HasRawEscapes(raw) {
		return append(dst, raw...)
	}
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if r == utf8.RuneError && size == 1 || isEscape(r) {
			r, size = escapeBase+rune(raw[0]), 1
		}
		dst, raw = utf8.AppendRune(dst, r), raw[size:]
	}
	return dst
}

// HasRawEscapes reports whether AppendRawBytes might change text.
func HasRawEscapes(text []byte) bool { return bytes.IndexByte(text, escapeLead) >= 0 }

// AppendRawBytes is the reverse of AppendRawText.
func AppendRawBytes(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if isEscape(r) {
			dst = append(dst, byte(r-escapeBase))
		} else {
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}
