package emit

import (
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
)

const commentWidth = 110

// comment wraps paragraphs of any text into line comments. It returns no code for no text.
func comment(paragraphs ...string) (out []jen.Code) {
	for _, paragraph := range paragraphs {
		words := commentWords(paragraph)
		if len(words) > 0 && len(out) > 0 {
			out = append(out, jen.Comment("//"))
		}
		out = append(out, wrap("// ", words)...)
	}
	return out
}

// sqlComment is a sentence that ends in SQL. That is set apart as code, or gofmt would curl its quotes.
func sqlComment(sentence, sql string) []jen.Code {
	out := append(comment(sentence), jen.Comment("//"))
	for line := range strings.Lines(sql) {
		if words := commentWords(line); len(words) > 0 {
			out = append(out, wrap("//\t", words)...)
		}
	}
	return out
}

func commentWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
}

func wrap(prefix string, words []string) (out []jen.Code) {
	for len(words) > 0 {
		line := words[0]
		if strings.HasPrefix(line, "+build") {
			line = "(" + line + ")" // or the go command would obey it
		}
		for words = words[1:]; len(words) > 0 && len(prefix+line)+1+len(words[0]) <= commentWidth; words = words[1:] {
			line += " " + words[0]
		}
		out = append(out, jen.Comment(prefix+line))
	}
	return out
}
