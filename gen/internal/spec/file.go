package spec

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
)

// file is a model file's text, as UTF-8 with LF line ends and no byte-order mark.
type file struct {
	name string
	text []rune
	// lines holds the index in text at which each line starts.
	lines   []int
	hasTabs bool
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readFile returns nil for bytes that are not text.
func readFile(name string, data []byte, mistakes *Diagnostics) *file {
	// Windows PowerShell saves redirected output as UTF-16.
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		decoder := textunicode.UTF16(textunicode.LittleEndian, textunicode.ExpectBOM).NewDecoder()
		if decoded, err := decoder.Bytes(data); err == nil {
			data = decoded
		}
	}
	text := lineEnds.Replace(strings.TrimPrefix(string(data), "\ufeff"))
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	f := &file{name: name, text: make([]rune, 0, len(text)), lines: []int{0}}
	for i, r := range text {
		switch {
		case r == '\n':
			f.lines = append(f.lines, len(f.text)+1)
		case r == '\t':
			f.hasTabs = true
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			mistakes.Add(f.pos(len(f.text)), "the byte 0x%02X is not UTF-8: save the file as UTF-8", text[i])
			return nil
		case unicode.IsControl(r):
			mistakes.Add(f.pos(len(f.text)),
				`YAML does not allow the control character %U: write it as "\x%02X", in double quotes`, r, r)
			return nil
		}
		f.text = append(f.text, r)
	}
	return f
}

// pos returns the place of text[index].
func (f *file) pos(index int) Pos {
	line, found := slices.BinarySearch(f.lines, index)
	if found {
		line++
	}
	return Pos{File: f.name, Line: line, Column: index - f.lines[line-1] + 1}
}

// index is the inverse of pos. A place outside the text is moved to the nearest one in it.
func (f *file) index(line, column int) int {
	line = min(max(line, 1), len(f.lines)-1)
	return min(f.lines[line-1]+max(column, 1), f.lines[line]) - 1
}

// line returns the line around text[index], and the index at which it starts.
func (f *file) line(index int) ([]rune, int) {
	n := f.pos(index).Line
	return f.text[f.lines[n-1]:f.lines[n]], f.lines[n-1]
}

// at returns text[index], or a line end beyond the text.
func (f *file) at(index int) rune {
	if index >= len(f.text) {
		return '\n'
	}
	return f.text[index]
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }
