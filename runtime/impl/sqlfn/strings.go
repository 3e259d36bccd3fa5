package sqlfn

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

// longestString bounds a string whose length comes from a number in the data, so that one row cannot exhaust memory.
const longestString = 16 << 20

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Concat joins strings.
func Concat(a *column.Arena, parts ...string) string {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	b := a.Room(size)
	for _, part := range parts {
		b = append(b, part...)
	}
	return a.Keep(b)
}

// Length counts characters.
func Length(s string) int32 { return int32(utf8.RuneCountInString(s)) }

// ByteLength counts bytes.
func ByteLength(s string) int32 { return int32(len(s)) }

// firstChars returns the first n characters of s.
func firstChars(s string, n int32) string {
	if int(n) >= len(s) {
		return s
	}
	for i := range s {
		if n <= 0 {
			return s[:i]
		}
		n--
	}
	return s
}

// Right is right(s, n).
func Right(s string, n int32) string {
	if n <= 0 {
		return ""
	}
	return s[len(firstChars(s, Length(s)-n)):]
}

// Substring is substring(s, position, count).
func Substring(s string, position, count int32) string {
	start := int64(max(position, 1)) - 1
	if position < 0 {
		start = int64(Length(s)) + int64(position)
	}
	end := min(start+int64(count), math.MaxInt32)
	start = max(start, 0)
	return firstChars(s[len(firstChars(s, int32(start))):], int32(max(end-start, 0)))
}

// SubstringBytes is substring for a binary value. Here Spark lets its sums wrap, and where that puts the end beyond
// the value it pads with up to two gigabytes of zeros; this fails instead.
func (e *Env) SubstringBytes(s string, position, count int32) string {
	length, start := int32(len(s)), max(position, 1)-1
	if position < 0 {
		start = length + position
	}
	end := start + count
	if length-start < count {
		end = length
	}
	switch start = max(start, 0); {
	case position > length || start >= end:
		return ""
	case end > length:
		e.overflow("int32")
		return ""
	}
	return s[start:end]
}

// LeftPad is lpad(s, length, pad).
func (e *Env) LeftPad(s string, length int32, pad string) string {
	s = firstChars(s, length)
	return Concat(e.Arena, e.padding(s, length, pad), s)
}

// RightPad is rpad(s, length, pad).
func (e *Env) RightPad(s string, length int32, pad string) string {
	s = firstChars(s, length)
	return Concat(e.Arena, s, e.padding(s, length, pad))
}

func (e *Env) padding(s string, length int32, pad string) string {
	if length <= Length(s) || pad == "" {
		return ""
	}
	missing := length - Length(s)
	whole, part := int(missing/Length(pad)), firstChars(pad, missing%Length(pad))
	if whole > longestString/len(pad) {
		e.fail("the padded string would be longer than 16 MiB")
		return ""
	}
	b := e.Arena.Room(whole*len(pad) + len(part))
	for range whole {
		b = append(b, pad...)
	}
	return e.Arena.Keep(append(b, part...))
}

// Instr is instr(s, part).
func Instr(s, part string) int32 {
	before, _, found := strings.Cut(s, part)
	if !found {
		return 0
	}
	return Length(before) + 1
}

// Replace is replace(s, old, replacement).
func Replace(a *column.Arena, s, old, replacement string) string {
	count := strings.Count(s, old)
	if old == "" || count == 0 {
		return s
	}
	b := a.Room(len(s) + count*(len(replacement)-len(old)))
	for range count {
		before, after, _ := strings.Cut(s, old)
		b, s = append(append(b, before...), replacement...), after
	}
	return a.Keep(append(b, s...))
}

// Translate is translate(s, from, to).
func Translate(a *column.Arena, s, from, to string) string {
	if !strings.ContainsAny(s, from) {
		return s
	}
	b := a.Room(utf8.UTFMax * len(s))
	for s != "" {
		char := firstChars(s, 1)
		s = s[len(char):]
		if position := Instr(from, char); position > 0 {
			// To Spark a NUL, like a missing character, means delete.
			char = strings.TrimPrefix(Substring(to, position, 1), "\x00")
		}
		b = append(b, char...)
	}
	return a.Keep(b)
}

// SplitPart is split_part(s, delimiter, n).
func (e *Env) SplitPart(s, delimiter string, n int32) string {
	count, index := 1, int(n)-1
	if delimiter != "" {
		count += strings.Count(s, delimiter)
	}
	if n < 0 {
		index = count + int(n)
	}
	switch {
	case n == 0:
		e.fail("split_part counts from 1, or back from -1, so there is no part 0")
		return ""
	case n == math.MinInt32:
		e.overflow("int32")
		return ""
	case index < 0 || index >= count:
		return ""
	case count == 1:
		return s
	}
	for range index {
		_, s, _ = strings.Cut(s, delimiter)
	}
	part, _, _ := strings.Cut(s, delimiter)
	return part
}

// CheckUTF8 keeps text that was cast from binary out of a string column unless it is valid.
func (e *Env) CheckUTF8(s string) string {
	if !utf8.ValidString(s) {
		e.fail(e.quote(s), " is not valid UTF-8; store it as binary")
	}
	return s
}
