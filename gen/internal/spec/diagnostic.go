package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Pos is a place in a model's file. Lines and columns count from 1, and columns count characters.
type Pos struct {
	File         string
	Line, Column int
}

// IsSet reports whether p is a place at all. A value with no place was not written, or was refused.
func (p Pos) IsSet() bool { return p.Line > 0 }

// Where returns file:line:col.
func (p Pos) Where() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Diagnostic is one mistake in a model.
type Diagnostic struct {
	Pos     Pos
	Message string
}

// Diagnostics is a list of mistakes, and the error that reports them all.
type Diagnostics []Diagnostic

// Add notes a mistake.
func (d *Diagnostics) Add(at Pos, format string, args ...any) {
	*d = append(*d, Diagnostic{Pos: at, Message: oneLine(fmt.Sprintf(format, args...))})
}

// Sorted returns the mistakes in reading order. One that aliases repeat is given once.
func (d Diagnostics) Sorted() Diagnostics {
	return slices.Compact(slices.SortedFunc(slices.Values(d), func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Pos.File, b.Pos.File),
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(a.Message, b.Message),
		)
	}))
}

// Error gives one `file:line:col: message` a line.
func (d Diagnostics) Error() string {
	lines := make([]string, len(d))
	for i, diagnostic := range d {
		lines[i] = diagnostic.Pos.Where() + ": " + diagnostic.Message
	}
	return strings.Join(lines, "\n")
}

// oneLine escapes the control characters that a user's text may bring into a message.
func oneLine(message string) string {
	var b strings.Builder
	for _, r := range message {
		if unicode.IsControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Nearest returns the candidate that word is most likely a slip for, or "".
func Nearest(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	best, least := "", min(len(typed)/3, 3)+1
	if len(typed) == 2 {
		least = 2
	}
	for _, candidate := range candidates {
		meant := []rune(strings.ToLower(candidate))
		if max(len(typed)-len(meant), len(meant)-len(typed)) >= least {
			continue
		}
		if d := editDistance(typed, meant); d < least && d < len(meant) {
			best, least = candidate, d
		}
	}
	return best
}

// DidYouMean returns the end of a message that suggests the Nearest candidate, or "".
func DidYouMean(word string, candidates []string) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, old, row = old, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(old[j], row[j-1], old[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = min(row[j], old[j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}

// Alternatives joins words as "a, b or c".
func Alternatives(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
