package hive

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Marks are those that no writer escapes in a path.
const Marks = "-._/="

// Escape percent-encodes every byte but letters, digits and the given marks.
func Escape(text, marks string) string { return escape(text, marks, false) }

func escape(text, marks string, onlyASCII bool) string {
	var escaped []byte
	for _, c := range []byte(text) {
		plain := 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte(marks, c) >= 0
		if plain || onlyASCII && c >= utf8.RuneSelf {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		}
	}
	return string(escaped)
}

// Strict spells a name=value segment again for a Delta table, with nothing that writers escape differently: delta-rs
// compares paths as it spells them, and would miss its own removals. Text beyond ASCII stays as it is if only that fits
// a directory's name. If neither fits, the name is cut short, and no longer tells the value.
func Strict(segment string) (name string, fits bool) {
	if name = Escape(segment, Marks+"%"); len(name) <= LongestSegment {
		return name, true
	}
	if shorter := escape(segment, Marks+"%", true); len(shorter) <= LongestSegment && utf8.ValidString(shorter) {
		return shorter, true
	}
	return name[:LongestSegment], false
}
