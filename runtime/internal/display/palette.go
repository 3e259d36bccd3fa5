package display

// Palette colours text for a terminal, if it is true. Colour only ever repeats what the words say.
type Palette bool

// Strong marks a heading.
func (p Palette) Strong(text string) string { return p.paint("1", text) }

// Faint marks what may be skipped.
func (p Palette) Faint(text string) string { return p.paint("2", text) }

// Bad marks a failure.
func (p Palette) Bad(text string) string { return p.paint("31", text) }

// Good marks a success.
func (p Palette) Good(text string) string { return p.paint("32", text) }

// Doubtful marks a warning.
func (p Palette) Doubtful(text string) string { return p.paint("33", text) }

func (p Palette) paint(code, text string) string {
	if !p || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
