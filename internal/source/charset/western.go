package charset

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// isWestern reports whether text reads as a Western language in Windows-1252. Other encodings give themselves away:
// Cyrillic, Greek and Asian text comes out as long runs of accented letters, and the letters of Central European,
// DOS and Macintosh text as signs and capitals in the middle of words.
func isWestern(text []byte) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return ' '
		}
		return charmap.Windows1252.DecodeByte(text[i])
	}
	high, odd, run := 0, 0, 0
	for i, b := range text {
		if b < utf8.RuneSelf {
			run = 0
			continue
		}
		before, r, after := at(i-1), at(i), at(i+1)
		if r == utf8.RuneError {
			return false
		}
		if high++; r != before {
			run++
		}
		inWord := unicode.IsLetter(before) && unicode.IsLetter(after)
		switch {
		case run > 3,
			inWord && !unicode.IsLetter(r) && !strings.ContainsRune(signsInWords, r),
			unicode.IsUpper(r) && unicode.IsLower(before),
			unicode.IsLetter(after) && strings.ContainsRune(neverBeforeLetters, r):
			odd++
		}
	}
	return odd*20 <= high
}

const (
	signsInWords       = "’‘´–—…·•×°®™\u00a0\u00ad"
	neverBeforeLetters = "¹¼¾¸¨¯¦¬¤ƒˆ˜‰‡"
)
