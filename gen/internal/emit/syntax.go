package emit

import (
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// lines is a composite literal's body with one item a line.
func lines(items ...jen.Code) *jen.Statement {
	if len(items) == 0 {
		return jen.Values()
	}
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, items...)
}

// itemsPerLine is how long a list of values may be before it is broken.
const itemsPerLine = 8

// wrapped starts a new line before every few items of a long list.
func wrapped(items []jen.Code) []jen.Code {
	if len(items) <= itemsPerLine {
		return items
	}
	for i := 0; i < len(items); i += itemsPerLine {
		items[i] = jen.Line().Add(items[i])
	}
	return append(items, jen.Line())
}

// keyed is the body of a struct literal. It keeps its keys in order, and leaves out zero values.
type keyed []jen.Code

func (k *keyed) set(key string, value jen.Code) { *k = append(*k, jen.Id(key).Op(":").Add(value)) }

func (k *keyed) text(key, value string) {
	if value != "" {
		k.set(key, jen.Lit(value))
	}
}

func (k *keyed) texts(key string, values []string) {
	if len(values) > 0 {
		k.set(key, stringSlice(values...))
	}
}

func (k *keyed) flag(key string, value bool) {
	if value {
		k.set(key, jen.True())
	}
}

func (k *keyed) number(key string, value int) {
	if value != 0 {
		k.set(key, jen.Lit(value))
	}
}

func stringSlice(values ...string) *jen.Statement {
	items := make([]jen.Code, len(values))
	for i, value := range values {
		items[i] = jen.Lit(value)
	}
	return jen.Index().String().Values(wrapped(items)...)
}

const commentWidth = 110

// comment wraps paragraphs of any text into line comments. It returns no code for no text.
func comment(paragraphs ...string) []jen.Code {
	var out []jen.Code
	for _, paragraph := range paragraphs {
		words := strings.FieldsFunc(paragraph, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
		if len(words) > 0 && len(out) > 0 {
			out = append(out, jen.Comment("//"))
		}
		line := "//"
		for i, word := range words {
			if line == "//" && strings.HasPrefix(word, "+build") {
				word = "(" + word + ")" // or the go command would obey it
			}
			line += " " + word
			if i+1 == len(words) || len(line)+1+len(words[i+1]) > commentWidth {
				out, line = append(out, jen.Comment(line)), "//"
			}
		}
	}
	return out
}

// declare adds a declaration under its comment.
func declare(file *jen.File, doc []jen.Code, declaration jen.Code) {
	for _, line := range doc {
		file.Add(line)
	}
	file.Add(declaration)
	file.Line()
}
