package sqlfn

import (
	"strings"
	"unicode/utf8"
)

// ValidLike reports whether every escape character in a LIKE pattern is followed by %, _ or itself.
func ValidLike(pattern, escape string) bool {
	for {
		_, after, found := strings.Cut(pattern, escape)
		next := firstChars(after, 1)
		if !found {
			return true
		} else if next != "%" && next != "_" && next != escape {
			return false
		}
		pattern = after[len(next):]
	}
}

// CheckLike passes on a pattern that comes from the data, if it is valid.
func (e *Env) CheckLike(pattern, escape string) string {
	if !ValidLike(pattern, escape) {
		e.fail("in the pattern ", e.quote(pattern), ", ", escape, " must be followed by %, _ or itself")
		return ""
	}
	return pattern
}

// Like matches s against a valid pattern. After a mismatch only the latest % needs to take one more character.
func Like(s, pattern, escape string) bool {
	var retryText, retryPattern string
	canRetry := false
	for pattern != "" || s != "" {
		if pattern != "" {
			// Literal text is compared by bytes, which in UTF-8 is the same as by characters.
			width := 1
			switch c := pattern[0]; {
			case c == escape[0] && strings.HasPrefix(pattern, escape):
				pattern = pattern[len(escape):]
				if width = len(firstChars(pattern, 1)); strings.HasPrefix(s, pattern[:width]) {
					s, pattern = s[width:], pattern[width:]
					continue
				}
			case c == '%':
				if pattern = pattern[1:]; pattern == "" {
					return true
				}
				retryText, retryPattern, canRetry = s, pattern, true
				continue
			case s != "" && (c == '_' || c == s[0]):
				if c == '_' {
					_, width = utf8.DecodeRuneInString(s)
				}
				s, pattern = s[width:], pattern[1:]
				continue
			}
		}
		if !canRetry || retryText == "" {
			return false
		}
		_, width := utf8.DecodeRuneInString(retryText)
		retryText = retryText[width:]
		s, pattern = retryText, retryPattern
	}
	return true
}
