package sqlfn

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf16"

	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/jsontext"
)

// JSONPath is the second argument of get_json_object.
type JSONPath struct {
	steps jsontext.Path
	// endsInKey is set when a JSON null there is SQL's null. Elsewhere Spark gives the text "null".
	endsInKey bool
}

// CompileJSONPath checks a path.
func CompileJSONPath(path string) (*JSONPath, error) {
	steps, err := jsontext.ParsePath(path)
	if err != nil {
		return nil, err
	}
	last := len(path) - 1
	return &JSONPath{steps, len(steps) > 0 && (path[last] != ']' || path[last-1] == '\'')}, nil
}

// MustJSONPath is CompileJSONPath for a path that the generator has checked.
func MustJSONPath(path string) *JSONPath { return must(CompileJSONPath(path)) }

// Get is get_json_object.
func (p *JSONPath) Get(a *column.Arena, json string) (string, bool) {
	value, found := p.steps.Find(column.Lend(json))
	if !found {
		if strict := strictJSON(a, column.Lend(json)); strict != json {
			value, found = p.steps.Find(column.Lend(strict))
		}
	}
	switch {
	case !found || value[0] == 'n' && p.endsInKey:
		return "", false
	case value[0] == '"':
		text, _ := jsontext.AppendUnescaped(a.Room(len(value)), value[1:len(value)-1])
		return a.Keep(text), true
	}
	return a.Keep(appendRespelled(a.Room(6*len(value)), value)), true
}

// strictJSON mends what Spark lets pass: single quotes, control characters in strings, and text after the value.
func strictJSON(a *column.Arena, text []byte) string {
	b := a.Room(2 * len(text))
	var quote byte
	for i := jsontext.SkipSpace(text, 0); i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && (c == '"' || c == '\''):
			b, quote = append(b, '"'), c
		case quote == 0:
			b = append(b, c)
		case c == quote:
			b, quote = append(b, '"'), 0
		case c == '\\' && i+1 < len(text):
			if i++; text[i] != '\'' {
				b = append(b, c)
			}
			b = append(b, text[i])
		case c == '"' || c < ' ':
			b = appendEscape(b, rune(c))
		default:
			b = append(b, c)
		}
	}
	if end, fault := jsontext.SkipValue(b, 0, jsontext.DefaultNesting); fault == jsontext.OK {
		if selfClosing := bytes.IndexByte([]byte(`{["`), b[0]) >= 0; selfClosing || jsontext.SkipSpace(b, end) > end {
			b = b[:end]
		}
	}
	return a.Keep(b)
}

func appendEscape(dst []byte, r rune) []byte {
	if i := bytes.IndexRune([]byte("\"\\\b\f\n\r\t"), r); i >= 0 {
		return append(dst, '\\', `"\bfnrt`[i])
	}
	const hex = "0123456789ABCDEF"
	return append(dst, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}

// appendRespelled writes verified JSON as Spark does: with no space, with fractions as Java prints them, and with its
// own choice of escapes.
func appendRespelled(dst, text []byte) []byte {
	for i := jsontext.SkipSpace(text, 0); i < len(text); i = jsontext.SkipSpace(text, i) {
		c := text[i]
		if c != '"' && c != '-' && !isDigit(c) {
			dst, i = append(dst, c), i+1
			continue
		}
		end, _ := jsontext.SkipValue(text, i, 1)
		if c == '"' {
			dst = appendRespelledString(dst, text[i+1:end-1])
		} else {
			dst = appendRespelledNumber(dst, text[i:end])
		}
		i = end
	}
	return dst
}

func appendRespelledNumber(dst, number []byte) []byte {
	if string(number) == "-0" {
		return append(dst, '0')
	}
	if !bytes.ContainsAny(number, ".eE") {
		return append(dst, number...)
	}
	x, _ := strconv.ParseFloat(column.Borrow(number), 64)
	if math.IsInf(x, 0) {
		return append(appendFloat(append(dst, '"'), x, 64), '"')
	}
	return appendFloat(dst, x, 64)
}

func appendRespelledString(dst, spelled []byte) []byte {
	// The plain text is put at the end of dst for a moment, and the result moved down over it.
	start := len(dst)
	dst, _ = jsontext.AppendUnescaped(dst, spelled)
	end := len(dst)
	dst = append(dst, '"')
	plain := column.Borrow(dst[start:end])
	for i, r := range plain {
		switch {
		case r < ' ' || r == '"' || r == '\\':
			dst = appendEscape(dst, r)
		case r > 0xFFFF:
			high, low := utf16.EncodeRune(r)
			dst = appendEscape(appendEscape(dst, high), low)
		default:
			dst = append(dst, Left(plain[i:], 1)...)
		}
	}
	return append(append(dst[:start], dst[end:]...), '"')
}
