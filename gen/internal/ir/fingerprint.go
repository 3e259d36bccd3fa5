package ir

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// fingerprint digests what decides a model's rows and verdicts. Descriptions, the group, Go names, comments and
// layout, that of SQL included, play no part.
func fingerprint(m *Model) string {
	hash := sha256.New()
	note(hash, m.Name, m.Match, m.Source, m.Checks, m.Silver)
	if m.ReadsMessages() { // how a source is reached plays no part either
		note(hash, m.Stream.Kafka.Tombstones)
	}
	if m.QuarantineTable != "" {
		note(hash, "quarantine", m.QuarantineTable)
	}
	walk(m.Fields, func(f *Field) {
		note(hash, "field", f.Path, f.Type.String(), f.From, f.Expr.words(), f.Required, f.OnFail, f.Omit)
		note(hash, f.Trim, f.Nulls, f.Case, f.Mapping, f.Split, f.Formats, f.Timezone, f.Ambiguous, f.Pattern)
		for _, length := range []*int{f.MinLength, f.MaxLength} {
			if note(hash, "length"); length != nil {
				note(hash, *length)
			}
		}
		for _, l := range []*Literal{f.Default, f.Min, f.Max} {
			if note(hash, "literal"); l != nil {
				note(hash, l.Text)
			}
		}
		for _, l := range f.Enum {
			note(hash, "enum", l.Text)
		}
	})
	for _, filter := range m.Where {
		note(hash, "where", filter.words())
	}
	for _, rule := range m.Rules {
		note(hash, "rule", rule.Name, rule.Check.words(), rule.OnFail)
	}
	for _, f := range m.Functions {
		note(hash, "function", f.Name, f.Package, f.GoName, fmt.Sprint(f.Args), f.Returns.String())
	}
	if m.Job != nil {
		note(hash, m.Job.digest()...)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// note writes values in Go syntax, which quotes strings and sorts maps.
func note(w io.Writer, values ...any) {
	for _, value := range values {
		fmt.Fprintf(w, "%#v\n", value)
	}
}

// sqlWord matches a comment, a quoted text or name, a word, or any other character but a blank.
var sqlWord = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|\b[rR]'[^']*'|\b[rR]"[^"]*"|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|` +
	"`[^`]*`" + `|[\pL\pN_]+|\S`)

// words returns the SQL without its comments and layout.
func (e *Expr) words() (words []string) {
	if e == nil {
		return nil
	}
	for _, word := range sqlWord.FindAllString(e.SQL, -1) {
		if !strings.HasPrefix(word, "--") && !strings.HasPrefix(word, "/*") {
			words = append(words, word)
		}
	}
	return words
}
