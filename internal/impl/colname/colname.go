// Package colname says when two spellings name the same column, in a header, a JSON key or a Parquet schema.
package colname

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold returns a name with case, spacing and punctuation ignored: "# Ship type" and "ship_type" fold alike. A name
// with no letter or digit folds to nothing, and should then match only exactly.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) {
			return unicode.ToLower(unicode.ToUpper(r))
		}
		return -1
	}, norm.NFC.String(name))
}
