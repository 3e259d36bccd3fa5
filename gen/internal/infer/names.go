package infer

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/cupel-data/cupel/gen/internal/ir"
)

const longestName = 60

// snakeCase joins the words of any text: "# Ship type" and shipType are both ship_type.
func snakeCase(text string) string {
	text = strings.ReplaceAll(strings.TrimSpace(norm.NFC.String(text)), "%", " percent ")
	if rest, ok := strings.CutSuffix(text, "#"); ok {
		text = rest + " number"
	}
	var name []rune
	letters, apart := []rune(text), false
	for i, r := range letters {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (!unicode.IsMark(r) || apart || len(name) == 0) {
			apart = true
			continue
		}
		if i > 0 && unicode.IsUpper(r) {
			// The S of HTTPServer starts a word, and the D of IDs does not.
			rest := letters[i+1:]
			startsWord := len(rest) > 1 && unicode.IsLower(rest[0]) && unicode.IsLower(rest[1])
			apart = apart || unicode.IsLower(letters[i-1]) || startsWord
		}
		if apart && len(name) > 0 {
			name = append(name, '_')
		}
		name, apart = append(name, unicode.ToLower(unicode.ToUpper(r))), false
	}
	return strings.TrimRight(string(name[:min(len(name), longestName)]), "_")
}

// goKey is the same for any two names that could be the same in Go.
func goKey(name string) string {
	key := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(unicode.ToUpper(r))
		}
		return -1
	}, name)
	if first := []rune(key + "x")[0]; !unicode.IsUpper(unicode.ToUpper(first)) {
		return "x" + key
	}
	return key
}

// fieldNames gives each column a name of its own. One that is already spelled as its name would be keeps it.
func fieldNames(columns []string) []string {
	names, taken := make([]string, len(columns)), map[string]bool{}
	for i, spelled := range columns {
		if wantedName(spelled, i) == spelled && !taken[goKey(spelled)] {
			names[i], taken[goKey(spelled)] = spelled, true
		}
	}
	for i, spelled := range columns {
		wanted := wantedName(spelled, i)
		for n := 1; names[i] == ""; n++ {
			name := wanted
			if n > 1 {
				name += "_" + strconv.Itoa(n)
			}
			if !taken[goKey(name)] {
				names[i], taken[goKey(name)] = name, true
			}
		}
	}
	return names
}

func wantedName(spelled string, position int) string {
	switch name := snakeCase(spelled); {
	case name == "":
		return "column_" + strconv.Itoa(position+1)
	case unicode.IsDigit([]rune(name)[0]):
		return "column_" + name
	default:
		return name
	}
}

// claimGoName gives a field a go_name if its own is that of a method, or its struct's that of another declaration. It
// returns the key of the name that the field then has.
func (j *judge) claimGoName(f *Field, siblings []*Field, owner string, holdsStruct bool) string {
	key := goKey(f.Name)
	isMethod := owner == "" && slices.ContainsFunc(ir.RecordMethods, func(name string) bool { return goKey(name) == key })
	for n := 1; isMethod || holdsStruct && j.structs[owner+key]; n++ {
		name := "Field" + strconv.Itoa(n)
		if !slices.ContainsFunc(siblings, func(s *Field) bool { return goKey(s.Name) == goKey(name) || s.GoName == name }) {
			f.GoName, key, isMethod = name, goKey(name), false
		}
	}
	if holdsStruct {
		j.structs[owner+key] = true
	}
	return key
}
