package emit

import (
	"bytes"
	"go/format"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"unicode/utf8"
)

const lineWidth, tabWidth = 130, 4

// foldLongLines breaks the lines of formatted source where a person would. No token of generated code spans lines, so
// each can be scanned alone.
func foldLongLines(source []byte) ([]byte, error) {
	var out bytes.Buffer
	folded := false
	for line := range strings.Lines(string(source)) {
		text := strings.TrimLeft(line, "\t")
		pieces := fold(strings.TrimSuffix(text, "\n"), len(line)-len(text))
		folded = folded || len(pieces) > 1
		out.WriteString(strings.Join(pieces, "\n") + "\n")
	}
	if !folded {
		return source, nil
	}
	return format.Source(out.Bytes())
}

func fits(text string, indent int) bool {
	return indent*tabWidth+utf8.RuneCountInString(text) <= lineWidth
}

// fold returns the lines that text becomes, which gofmt has yet to indent. A list gets lines of its own, within its
// brackets; a chain of && or || runs on.
func fold(text string, indent int) []string {
	if fits(text, indent) {
		return []string{text}
	}
	switch s := widestSeries(text); {
	case len(s.commas) > 0 && s.start > 0:
		items := cutAt(text[:s.end]+",", s.start, s.commas)
		return slices.Concat([]string{text[:s.start]}, fill(items, indent+1), []string{text[s.end:]})
	case len(s.commas) > 0:
		return fill(cutAt(text, 0, s.commas), indent+1)
	case len(s.operators) > 0:
		return fill(cutAt(text, 0, s.operators), indent+1)
	}
	return []string{text}
}

// series is what stands between a pair of brackets, or a whole line, with the offsets after its own separators.
type series struct {
	start, end        int
	commas, operators []int
}

// widestSeries finds the best one to break. Of the commas outside brackets, only those of a case are separators.
func widestSeries(text string) (widest series) {
	consider := func(s series) {
		if len(s.commas)+len(s.operators) > 0 && s.end-s.start > widest.end-widest.start {
			widest = s
		}
	}
	var tokens scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	tokens.Init(file, []byte(text), nil, 0)
	open := []series{{end: len(text)}}
	for {
		pos, kind, _ := tokens.Scan()
		at, innermost := file.Offset(pos), &open[len(open)-1]
		switch kind {
		case token.EOF:
			consider(open[0])
			return widest
		case token.LPAREN, token.LBRACE, token.LBRACK:
			open = append(open, series{start: at + 1})
		case token.RPAREN, token.RBRACE, token.RBRACK:
			if len(open) > 1 {
				innermost.end = at
				consider(*innermost)
				open = open[:len(open)-1]
			}
		case token.COMMA:
			if len(open) > 1 || strings.HasPrefix(text, "case ") {
				innermost.commas = append(innermost.commas, at+1)
			}
		case token.LAND, token.LOR:
			if at+2 < len(text) {
				innermost.operators = append(innermost.operators, at+2)
			}
		}
	}
}

func cutAt(text string, start int, offsets []int) (items []string) {
	for _, end := range append(offsets, len(text)) {
		items, start = append(items, strings.TrimSpace(text[start:end])), end
	}
	return items
}

// fill puts as many items on each line as it has room for.
func fill(items []string, indent int) (lines []string) {
	for len(items) > 0 {
		line := items[0]
		for items = items[1:]; len(items) > 0 && fits(line+" "+items[0], indent); items = items[1:] {
			line += " " + items[0]
		}
		if strings.HasPrefix(line, "case ") { // its commas have been seen to
			lines = append(lines, line)
		} else {
			lines = append(lines, fold(line, indent)...)
		}
	}
	return lines
}
