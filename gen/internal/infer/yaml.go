package infer

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cupel-data/cupel/gen/internal/ir"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// YAML returns the model as a file for models/.
func (m *Model) YAML() []byte {
	var p page
	p.line("", "# yaml-language-server: $schema=../generated/model.schema.json")
	p.notes("", m.Notes)
	p.key("", "name", m.Name)
	p.line("", "match: "+yamlList(m.Match))
	if keys := sourceKeys(m.Source); len(keys) > 0 {
		p.line("", "source:")
		for _, key := range keys {
			p.line("  ", key)
		}
	}
	p.fields("", m.Fields)
	return p.Bytes()
}

type page struct{ bytes.Buffer }

func (p *page) line(indent, text string) { p.WriteString(indent + text + "\n") }

func (p *page) key(indent, key string, values ...string) {
	if entry := yamlEntry(key, values...); entry != "" {
		p.line(indent, entry)
	}
}

// unbroken matches a word, or a quoted value or a list that is there to be copied.
var unbroken = regexp.MustCompile(`(?:\[[^\]]*\]|"(?:[^"\\]|\\.)*"|\S)+`)

// notes wraps sentences into comments.
func (p *page) notes(indent string, notes []string) {
	const width = 110
	for _, note := range notes {
		line := "#"
		for _, word := range unbroken.FindAllString(note, -1) {
			if len(line) > 1 && len(indent)+utf8.RuneCountInString(line+word) >= width {
				p.line(indent, line)
				line = "#"
			}
			line += " " + word
		}
		p.line(indent, line)
	}
}

func (p *page) fields(indent string, fields []*Field) {
	p.line(indent, "fields:")
	inner := indent + "    "
	for i, f := range fields {
		if i > 0 {
			p.line("", "")
		}
		p.notes(indent+"  ", f.Notes)
		p.key(indent+"  - ", "name", f.Name)
		p.key(inner, "type", typeName(f.Type))
		if !slices.Equal(f.From, []string{f.Name}) {
			p.line(inner, "from: "+yamlValues(f.From))
		}
		p.key(inner, "go_name", f.GoName)
		p.key(inner, "format", f.Formats...)
		p.key(inner, "on_fail", f.OnFail)
		for _, suggestion := range f.Suggestions {
			p.line(inner, "# "+suggestion)
		}
		if len(f.Fields) > 0 {
			p.fields(inner, f.Fields)
		}
	}
}

// typeName spells a type as a model does: a struct's members have a key of their own.
func typeName(t column.Type) string {
	switch t.Kind {
	case column.List:
		return "list<" + typeName(*t.Elem) + ">"
	case column.Map:
		return "map<string," + typeName(*t.Elem) + ">"
	case column.Struct:
		return "struct"
	}
	return t.String()
}

// sourceKeys returns a line for each key that does not have its default.
func sourceKeys(s ir.Source) []string {
	unless := func(value, usual string) string {
		if value == usual {
			return ""
		}
		return value
	}
	count := func(n int) string { return unless(strconv.Itoa(n), "0") }
	limits := slices.DeleteFunc([]string{
		yamlEntry("record_bytes", count(s.Limits.RecordBytes)), yamlEntry("columns", count(s.Limits.Columns)),
		yamlEntry("nesting", count(s.Limits.Nesting)), yamlEntry("archive_members", count(s.Limits.ArchiveMembers)),
		yamlEntry("expansion", count(s.Limits.Expansion)),
	}, isEmpty)
	return slices.DeleteFunc([]string{
		yamlEntry("format", s.Format), yamlEntry("encoding", s.Encoding), yamlEntry("records", s.Records),
		yamlEntry("delimiter", s.Delimiter), yamlEntry("quote", s.Quote), yamlEntry("escape", s.Escape),
		yamlEntry("comment", s.Comment), unless("multiline: "+strconv.FormatBool(!s.SingleLine), "multiline: true"),
		yamlEntry("skip_rows", count(s.SkipRows)), unless("header: "+s.Header, "header: "),
		unless("columns: "+yamlList(s.Columns), "columns: []"),
		yamlEntry("decimal", s.Decimal), yamlEntry("thousands", s.Thousands),
		unless("nulls: "+yamlList(s.Nulls), "nulls: []"), unless("trim: "+strconv.FormatBool(s.Trim), "trim: false"),
		yamlEntry("unknown_columns", unless(s.UnknownColumns, "ignore")),
		yamlEntry("missing_columns", unless(s.MissingColumns, "fail")),
		yamlEntry("on_redelivery", unless(s.OnRedelivery, "fail")), yamlEntry("after_load", unless(s.AfterLoad, "archive")),
		unless("limits: {"+strings.Join(limits, ", ")+"}", "limits: {}"),
	}, isEmpty)
}

func isEmpty(text string) bool { return text == "" }

// yamlEntry spells a key and its value or values, or nothing when there is none.
func yamlEntry(key string, values ...string) string {
	if len(values) == 0 || len(values) == 1 && values[0] == "" {
		return ""
	}
	return key + ": " + yamlValues(values)
}

func yamlValues(values []string) string {
	if len(values) == 1 {
		return yamlText(values[0])
	}
	return yamlList(values)
}

func yamlList(values []string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = yamlText(value)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

var (
	plainText = regexp.MustCompile(`^(-?\d+(\.\d+)?|[\pL_]( ?[\pL\pN_.<>/-])*)$`)
	// Cupel takes these for words, but an editor that checks the model would not.
	yamlWord = regexp.MustCompile(`^(?i:null|true|false|yes|no|on|off)$`)
)

// yamlText quotes a text unless it plainly needs no quotes. Go's escapes are all YAML's too.
func yamlText(text string) string {
	if plainText.MatchString(text) && !yamlWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// Summary is a model for programs to read.
type Summary struct {
	Name      string         `json:"name"`
	Records   int64          `json:"records"`
	Malformed int64          `json:"malformed"`
	Notes     []string       `json:"notes"`
	Fields    []FieldSummary `json:"fields"`
	YAML      string         `json:"yaml"`
}

// FieldSummary is a field of a Summary.
type FieldSummary struct {
	Name   string         `json:"name"`
	Type   string         `json:"type"`
	From   []string       `json:"from"`
	Format []string       `json:"format,omitempty"`
	Notes  []string       `json:"notes,omitempty"`
	Fields []FieldSummary `json:"fields,omitempty"`
}

// Summary returns the model in a form for JSON.
func (m *Model) Summary() Summary {
	return Summary{m.Name, m.Records, m.Malformed, m.Notes, summarize(m.Fields), string(m.YAML())}
}

func summarize(fields []*Field) (all []FieldSummary) {
	for _, f := range fields {
		all = append(all, FieldSummary{f.Name, typeName(f.Type), f.From, f.Formats, f.Notes, summarize(f.Fields)})
	}
	return all
}

// quoted shows data within a note: on one line, and not at any length.
func quoted(texts ...string) string {
	const longest = 40
	shown := make([]string, len(texts))
	for i, text := range texts {
		if shown[i] = fmt.Sprintf("%.*q", longest, text); utf8.RuneCountInString(text) > longest {
			shown[i] += "..."
		}
	}
	return strings.Join(shown, ", ")
}

// counted puts a noun after its number.
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(n, 10) + " " + noun
}

// printable escapes what a message has that cannot stand in a comment.
func printable(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return shown.String()
}
