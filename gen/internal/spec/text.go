package spec

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Text is a scalar as it was written, whatever type YAML would give it.
type Text struct {
	Pos
	Value string
	// Damaged is set when a mistake in the scalar has been reported, and Value is only a guess at what was meant.
	Damaged bool

	file *file
	// start is the index in the file of the first character, after any quote or block header.
	start int
	// quote is the quote around the scalar, if any.
	quote rune
}

// PosAt returns the place in the file of the byte at offset in Value, through quotes, escapes and folded lines.
func (t Text) PosAt(offset int) Pos {
	if t.file == nil {
		return t.Pos
	}
	offset = min(offset, len(strings.TrimRight(t.Value, " \t\n")))
	found := -1
	end := t.align(func(at, index int) {
		if found < 0 && at >= offset {
			found = index
		}
	})
	if found < 0 {
		found = end
	}
	return t.file.pos(min(found, len(t.file.text)-1))
}

// align visits each character of Value with its index in the file, and returns the index after the last. YAML adds
// and removes only blanks, so the other characters pair up in order.
func (t Text) align(visit func(offset, index int)) int {
	index := t.start
	for offset, r := range t.Value {
		size, blank := t.unit(index)
		for blank && !isBlank(r) && index < len(t.file.text) {
			index += size
			size, blank = t.unit(index)
		}
		visit(offset, index)
		if blank == isBlank(r) {
			index += size
		}
	}
	return index
}

var hexDigits = map[rune]int{'x': 2, 'u': 4, 'U': 8}

// unit returns the length of the character or escape at index, and whether it stands for a blank.
func (t Text) unit(index int) (size int, blank bool) {
	first, second := t.file.at(index), t.file.at(index+1)
	switch {
	case t.quote == '\'' && first == '\'' && second == '\'':
		return 2, false
	case t.quote != '"' || first != '\\':
		return 1, isBlank(first)
	case hexDigits[second] == 0:
		return 2, strings.ContainsRune("ntr \t\n", second)
	}
	r, size := t.hexEscape(index)
	return size, isBlank(r)
}

// hexEscape decodes \xXX, \uXXXX or \UXXXXXXXX at index. A malformed one gives -1.
func (t Text) hexEscape(index int) (r rune, size int) {
	size = 2 + hexDigits[t.file.at(index+1)]
	end := len(t.file.text)
	code, err := strconv.ParseUint(string(t.file.text[min(index+2, end):min(index+size, end)]), 16, 31)
	r = rune(code)
	if err == nil && size == 6 && utf16.IsSurrogate(r) && t.file.at(index+6) == '\\' && t.file.at(index+7) == 'u' {
		code, err = strconv.ParseUint(string(t.file.text[min(index+8, end):min(index+12, end)]), 16, 31)
		if r, size = utf16.DecodeRune(r, rune(code)), 12; r == utf8.RuneError {
			return -1, size
		}
	}
	if err != nil || !utf8.ValidRune(r) {
		return -1, size
	}
	return r, size
}

// badEscape returns the index of a malformed hexadecimal escape, which the YAML library lets through, or -1.
func (t Text) badEscape() int {
	for index := t.start; t.quote == '"' && index < len(t.file.text) && t.file.text[index] != '"'; {
		if t.file.text[index] == '\\' && hexDigits[t.file.at(index+1)] > 0 {
			if r, _ := t.hexEscape(index); r < 0 {
				return index
			}
		}
		size, _ := t.unit(index)
		index += size
	}
	return -1
}

// restoreTabs puts back the tabs that were hidden from the YAML library, except those around a line end.
func (t *Text) restoreTabs() {
	value, text := []byte(t.Value), t.file.text
	t.align(func(offset, index int) {
		if value[offset] != ' ' || t.file.at(index) != '\t' {
			return
		}
		before, after := index, index
		for before > 0 && (text[before] == ' ' || text[before] == '\t') {
			before--
		}
		for text[after] == ' ' || text[after] == '\t' {
			after++
		}
		if text[before] != '\n' && text[after] != '\n' {
			value[offset] = '\t'
		}
	})
	t.Value = string(value)
}

// through returns the source from the start of t to the end of last, as one damaged plain scalar.
func (t Text) through(last Text) Text {
	end := last.align(func(int, int) {})
	if last.quote != 0 {
		end++
	}
	t.Value = string(t.file.text[t.start:min(max(end, t.start), len(t.file.text))])
	t.Damaged = true
	return t
}

// SingleQuoted reports whether the scalar was written in single quotes.
func (t Text) SingleQuoted() bool { return t.quote == '\'' }
