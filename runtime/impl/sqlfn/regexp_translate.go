package sqlfn

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	lineBreaks  = "\n\r\u0085\u2028\u2029"
	mostNesting = 256
	// These stand for ^ and $ until a variant is chosen. Every control character of a pattern is written as an escape.
	caretMark  = "\x01"
	dollarMark = "\x02"
)

// translation rewrites a pattern of Java's in Go's syntax, spelling out whatever the two read differently.
type translation struct {
	rest  string
	out   strings.Builder
	err   error
	depth int
	// Java's (?i) folds ASCII letters only, so it is applied here and not left to Go.
	foldCase, dotAll bool

	count           int // of Go's groups
	groups, dollars []int
	names           map[string]int
}

// extent is what must be known of a part of a pattern to tell whether the engines agree on it.
type extent struct{ canBeEmpty, takesText, hasDollar bool }

func translate(pattern string) (*translation, error) {
	t := &translation{rest: pattern, groups: []int{0}, names: map[string]int{}}
	if !utf8.ValidString(pattern) {
		t.fail("the pattern is not valid UTF-8")
	}
	if t.alternatives(); t.rest != "" {
		t.fail("the pattern has a ) with no (")
	}
	return t, t.err
}

func (t *translation) variant(traits int) string {
	caret, lastBreak := `\A`, ""
	if traits&afterStart != 0 {
		caret = `[^\x00-\x{10FFFF}]`
	}
	if traits&endsInCRLF != 0 {
		lastBreak = `(?:\r\n)?`
	} else if traits&endsInBreak != 0 {
		lastBreak = "[" + lineBreaks + "]?"
	}
	return strings.NewReplacer(caretMark, caret, dollarMark, "("+lastBreak+`)\z`).Replace(t.out.String())
}

func (t *translation) fail(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
	t.rest = ""
}

func (t *translation) unsupported(what string) {
	t.fail("%s is not supported in a regular expression", what)
}

func (t *translation) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translation) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	if size == 0 {
		t.fail("the pattern ends too soon")
	}
	t.rest = t.rest[size:]
	return r
}

func (t *translation) alternatives() extent {
	all := t.sequence()
	for t.accept("|") {
		t.out.WriteByte('|')
		one := t.sequence()
		all = extent{all.canBeEmpty || one.canBeEmpty, all.takesText || one.takesText, all.hasDollar || one.hasDollar}
	}
	return all
}

func (t *translation) sequence() extent {
	all := extent{canBeEmpty: true}
	for t.rest != "" && t.rest[0] != '|' && t.rest[0] != ')' {
		size := t.out.Len()
		one := t.atom()
		if t.out.Len() > size {
			one = t.quantifier(one)
		}
		if all.hasDollar && (one.takesText || t.out.Len() > size) {
			t.unsupported("anything after $")
		}
		all = extent{all.canBeEmpty && one.canBeEmpty, all.takesText || one.takesText, all.hasDollar || one.hasDollar}
	}
	return all
}

var quantifierShape = regexp.MustCompile(`^(?:[*+?]|\{0*(\d+)(?:(,)0*(\d+)?)?\})`)

func (t *translation) quantifier(of extent) extent {
	m := quantifierShape.FindStringSubmatch(t.rest)
	if m == nil {
		return of
	}
	t.accept(m[0])
	if m[0] != "?" && (of.canBeEmpty || of.hasDollar) {
		t.unsupported("repeating something that can match nothing")
	}
	of.canBeEmpty = of.canBeEmpty || m[0] == "?" || m[0] == "*" || m[1] == "0"
	if m[1] != "" {
		m[0] = "{" + m[1] + m[2] + m[3] + "}"
	}
	t.out.WriteString(m[0])
	if t.accept("?") {
		t.out.WriteByte('?')
	} else if t.accept("+") {
		t.unsupported("the possessive quantifier " + m[0] + "+")
	}
	return of
}

func (t *translation) atom() extent {
	switch {
	case t.accept("("):
		return t.group()
	case t.accept("^"), t.accept(`\A`):
		t.out.WriteString(caretMark)
		return extent{canBeEmpty: true}
	case t.accept("$"), t.accept(`\Z`):
		t.count++
		t.dollars = append(t.dollars, t.count)
		t.out.WriteString("(?:" + dollarMark + ")")
		return extent{canBeEmpty: true, hasDollar: true}
	case t.accept(`\z`):
		t.out.WriteString(`\z`)
		return extent{canBeEmpty: true}
	case t.accept(`\Q`):
		text, rest, _ := strings.Cut(t.rest, `\E`)
		for _, r := range text {
			t.out.WriteString("[" + t.span(r, r) + "]")
		}
		t.rest = rest
		return extent{canBeEmpty: Length(text) == 0 || Length(text) == 1 && quantifierShape.MatchString(rest), takesText: true}
	case t.accept("["):
		t.class()
	case t.accept("."):
		if t.dotAll {
			t.out.WriteString("(?s:.)")
		} else {
			t.out.WriteString("[^" + lineBreaks + "]")
		}
	case strings.IndexByte("*+?{", t.rest[0]) >= 0:
		t.fail(`the pattern's %c has nothing to repeat; for the character itself, write [%[1]c]`, t.rest[0])
	default:
		r, set := t.character()
		if set == "" {
			set = t.span(r, r)
		}
		t.out.WriteString("[" + set + "]")
	}
	return extent{takesText: true}
}

var (
	groupName = regexp.MustCompile(`^\?<([a-zA-Z][a-zA-Z0-9]*)>`)
	flagGroup = regexp.MustCompile(`^\?([is]*)(?:-([is]*))?([:)])`)
)

func (t *translation) group() extent {
	foldCase, dotAll := t.foldCase, t.dotAll
	if flags := flagGroup.FindStringSubmatch(t.rest); flags != nil {
		t.accept(flags[0])
		t.foldCase = (t.foldCase || strings.Contains(flags[1], "i")) && !strings.Contains(flags[2], "i")
		t.dotAll = (t.dotAll || strings.Contains(flags[1], "s")) && !strings.Contains(flags[2], "s")
		if flags[3] == ")" {
			return extent{canBeEmpty: true}
		}
		t.out.WriteString("(?:")
	} else {
		t.capture()
	}
	if t.depth++; t.depth > mostNesting {
		t.fail("the pattern nests more than %d deep", mostNesting)
	}
	inner := t.alternatives()
	if !t.accept(")") {
		t.fail("the pattern has a ( with no )")
	}
	t.out.WriteByte(')')
	t.depth, t.foldCase, t.dotAll = t.depth-1, foldCase, dotAll
	return inner
}

func (t *translation) capture() {
	switch name := groupName.FindStringSubmatch(t.rest); {
	case name != nil && t.names[name[1]] != 0:
		t.fail("the pattern has two groups named %s", name[1])
	case name != nil:
		t.accept(name[0])
		t.names[name[1]] = len(t.groups)
	case t.accept("?="), t.accept("?!"), t.accept("?<="), t.accept("?<!"):
		t.unsupported("looking ahead or behind")
	case strings.HasPrefix(t.rest, "?"):
		t.fail("(%s is not supported in a regular expression; the flags are (?i) and (?s)", firstChars(t.rest, 2))
	}
	t.count++
	t.groups = append(t.groups, t.count)
	t.out.WriteByte('(')
}

func (t *translation) class() {
	t.out.WriteByte('[')
	if t.accept("^") {
		t.out.WriteByte('^')
	}
	for first := true; first || !t.accept("]"); first = false {
		switch {
		case t.rest == "":
			t.fail("the pattern has a [ with no ]")
			return
		case t.accept("["), t.accept("&&"):
			t.unsupported(`a class within a class (for the character, write \[)`)
		}
		low, set := t.character()
		high := low
		if set == "" && !strings.HasPrefix(t.rest, "-]") && !strings.HasPrefix(t.rest, "-[") && t.accept("-") {
			if high, set = t.character(); set != "" || high < low {
				t.fail("the pattern has a range of characters that is not in order")
			}
		}
		if set == "" {
			set = t.span(low, high)
		}
		t.out.WriteString(set)
	}
	t.out.WriteByte(']')
}

// span spells a range of characters for a class.
func (t *translation) span(low, high rune) string {
	text := fmt.Sprintf(`\x{%X}-\x{%X}`, low, high)
	for _, first := range "aA" {
		if from, to := max(low, first), min(high, first+25); t.foldCase && from <= to {
			text += fmt.Sprintf("%c-%c", from^0x20, to^0x20)
		}
	}
	return text
}

var (
	controlEscapes = map[rune]rune{'t': '\t', 'n': '\n', 'r': '\r', 'f': '\f', 'a': '\a', 'e': 0x1b}
	setEscapes     = map[rune]string{
		'd': `\d`, 'D': `\D`, 'w': `\w`, 'W': `\W`, 's': "[:space:]", 'S': "[:^space:]",
		'h': ` \t\xA0\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}`, 'v': `\x0B\f` + lineBreaks,
	}
	codeEscape = regexp.MustCompile(`^(?:0([0-3][0-7]{2}|[0-7]{1,2})|x([[:xdigit:]]{2})|x\{([[:xdigit:]]{1,6})\}|u([[:xdigit:]]{4}))`)
	property   = regexp.MustCompile(`^(?:\{(\w+)\}|([A-Z]))`)
)

// character reads one character, or else a set of them, spelled for a class.
func (t *translation) character() (r rune, set string) {
	if r = t.next(); r != '\\' {
		return r, ""
	}
	if m := codeEscape.FindStringSubmatch(t.rest); m != nil {
		t.accept(m[0])
		base := 16
		if m[1] != "" {
			base = 8
		}
		code, _ := strconv.ParseInt(strings.Join(m[1:], ""), base, 32)
		if r = rune(code); utf16.IsSurrogate(r) || r > unicode.MaxRune {
			t.unsupported(`\` + m[0] + ` (write the whole character, or \x{...})`)
		}
		return r, ""
	}
	switch r = t.next(); {
	case controlEscapes[r] != 0:
		return controlEscapes[r], ""
	case setEscapes[r] != "":
		return 0, setEscapes[r]
	case r == 'p' || r == 'P':
		return 0, t.property(r)
	case r == 'b' || r == 'B':
		t.fail(`\%c is not supported in a regular expression, as Java's versions differ on it; use (^|\W) or (\W|$)`, r)
	case r == 'k' || '1' <= r && r <= '9':
		t.unsupported("a back reference")
	case r < utf8.RuneSelf && (isLetter(byte(r)) || r == '0'):
		t.unsupported(`\` + string(r))
	}
	return r, ""
}

func (t *translation) property(letter rune) string {
	m := property.FindStringSubmatch(t.rest)
	if m == nil {
		t.unsupported(`this form of \p`)
		return ""
	}
	t.accept(m[0])
	name := m[1] + m[2]
	bare, hasIs := strings.CutPrefix(name, "Is")
	switch {
	case t.foldCase && strings.Contains(" Lower Upper Ll Lu Lt ", " "+bare+" "):
		t.unsupported(`\p{` + name + `} under (?i)`)
	case strings.Contains(" Lower Upper ASCII Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space ", " "+name+" "):
		if letter == 'P' {
			name = "^" + name
		}
		return "[:" + strings.ToLower(name) + ":]"
	case unicode.Categories[bare] == nil && (!hasIs || unicode.Scripts[bare] == nil):
		t.unsupported(`\p{` + name + `}`)
	}
	return `\` + string(letter) + "{" + bare + "}"
}
