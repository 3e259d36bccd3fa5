package display

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Table lines up cells, which have been through Text and perhaps a Palette.
type Table struct {
	// Right lists the columns that hold numbers.
	Right []int
	rows  [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.rows = append(t.rows, cells) }

// String returns the rows, each after the indent.
func (t *Table) String(indent string) string {
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(cell))
		}
	}
	var text strings.Builder
	for _, row := range t.rows {
		line := indent
		for i, cell := range row {
			if padding := strings.Repeat(" ", widths[i]-Width(cell)); slices.Contains(t.Right, i) {
				line += padding + cell + "  "
			} else {
				line += cell + padding + "  "
			}
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

// Width returns the columns of a terminal that text takes, not counting a Palette's codes.
func Width(text string) (columns int) {
	inCode := false
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case r == '\x1b' || inCode:
			inCode = r != 'm'
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
