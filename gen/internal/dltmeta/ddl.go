package dltmeta

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cupel-data/cupel/gen/internal/spec"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

var sparkKinds = map[string]column.Kind{
	"boolean": column.Bool, "tinyint": column.Int8, "byte": column.Int8, "smallint": column.Int16, "short": column.Int16,
	"int": column.Int32, "integer": column.Int32, "bigint": column.Int64, "long": column.Int64,
	"float": column.Float32, "real": column.Float32, "double": column.Float64,
	"decimal": column.Decimal, "dec": column.Decimal, "numeric": column.Decimal,
	"string": column.String, "varchar": column.String, "char": column.String, "character": column.String,
	"variant": column.String, "binary": column.Binary, "date": column.Date,
	"timestamp": column.Timestamp, "timestamp_ltz": column.Timestamp, "timestamp_ntz": column.TimestampNTZ,
	"array": column.List, "map": column.Map, "struct": column.Struct,
}

// ddlToken matches a comment, a quoted name or text, a word, or any other character but a blank.
var ddlToken = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|` + "`(?:[^`]|``)*`" + `|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[\pL\pN_]+|\S`)

// ddlParser reads a Spark schema. After a mistake it sees only the end of the text, so every rule unwinds.
type ddlParser struct {
	text   string
	tokens [][]int
	depth  int
	err    error
	// caveats tell of what the fields do not keep.
	caveats []string
}

// parseDDL reads "a INT, b STRING", "a: int, b: string" or "struct<a: int, b: string>".
func parseDDL(text string) (fields []*field, caveats []string, err error) {
	p := &ddlParser{text: text}
	for _, span := range ddlToken.FindAllStringIndex(text, -1) {
		if token := text[span[0]:span[1]]; !strings.HasPrefix(token, "--") && !strings.HasPrefix(token, "/*") {
			p.tokens = append(p.tokens, span)
		}
	}
	if strings.EqualFold(p.peek(0), "struct") && p.peek(1) == "<" {
		whole := &field{}
		whole.typ = p.dataType(whole)
		fields = whole.members
	} else {
		fields = p.fields()
	}
	if p.accept(";"); len(p.tokens) > 0 {
		p.fail("expected a comma")
	}
	return fields, p.caveats, p.err
}

func (p *ddlParser) peek(ahead int) string {
	if ahead >= len(p.tokens) {
		return ""
	}
	return p.text[p.tokens[ahead][0]:p.tokens[ahead][1]]
}

func (p *ddlParser) next() { p.tokens = p.tokens[min(1, len(p.tokens)):] }

func (p *ddlParser) accept(word string) bool {
	found := strings.EqualFold(p.peek(0), word)
	if found {
		p.next()
	}
	return found
}

func (p *ddlParser) expect(word string) {
	if !p.accept(word) {
		p.fail("expected " + word)
	}
}

func (p *ddlParser) fail(message string) {
	switch {
	case p.err != nil:
	case len(p.tokens) == 0:
		p.err = fmt.Errorf("at the end: %s", message)
	default:
		p.err = fmt.Errorf("line %d, at %q: %s", 1+strings.Count(p.text[:p.tokens[0][0]], "\n"), p.peek(0), message)
	}
	p.tokens = nil
}

func (p *ddlParser) fields() (fields []*field) {
	for more := true; more; more = p.accept(",") {
		f := &field{name: p.peek(0)}
		switch {
		case len(f.name) > 2 && f.name[0] == '`':
			f.name = strings.ReplaceAll(f.name[1:len(f.name)-1], "``", "`")
		case f.name == "" || notInFolders.MatchString(f.name) || f.name == "-":
			p.fail("expected a column's name")
		}
		if find(fields, f.name) != nil {
			p.fail("the column is repeated")
		}
		p.next()
		p.accept(":")
		f.typ = p.dataType(f)
		p.attributes(f)
		fields = append(fields, f)
	}
	return fields
}

func (p *ddlParser) attributes(f *field) {
	for {
		switch {
		case p.accept("NOT"):
			p.expect("NULL")
			p.caveats = append(p.caveats, fmt.Sprintf("NOT NULL is left out of %s, since Spark does not enforce it on "+
				"what it reads; to reject nulls, add required: true", f.name))
		case p.accept("COMMENT"):
			tree, err := parseSQL(p.peek(0))
			if err != nil || !strings.ContainsAny(p.peek(0), `'"`) {
				p.fail("expected a comment in quotes")
				return
			}
			p.next()
			f.describe = tree.Text
		default:
			return
		}
	}
}

// dataType reads a type, and gives the members of its struct to f.
func (p *ddlParser) dataType(f *field) column.Type {
	word := strings.ToLower(p.peek(0))
	t := column.Type{Kind: sparkKinds[word]}
	if p.depth++; p.depth > (spec.Limits{}).WithDefaults().Nesting {
		p.fail("the type nests too deeply")
	} else if t.Kind == column.Void {
		p.fail("expected a type that a table can hold")
	}
	defer func() { p.depth-- }()
	if p.next(); p.err != nil {
		return column.Type{}
	}
	if !t.Kind.IsNested() {
		if word == "variant" {
			p.caveats = append(p.caveats, f.name+" is a variant, and becomes a string that holds its JSON")
		}
		return p.parameters(t)
	}
	p.expect("<")
	if t.Kind == column.Struct {
		f.members = p.fields()
	} else {
		if t.Kind == column.Map {
			if key := p.dataType(&field{}); key.Kind != column.String {
				p.caveats = append(p.caveats, fmt.Sprintf("the keys of the map %s become strings", f.name))
			}
			p.expect(",")
		}
		elem := p.dataType(f)
		t.Elem = &elem
	}
	p.expect(">")
	return t
}

// parameters reads the digits of a decimal, or the length of a string, which Spark ignores when it reads.
func (p *ddlParser) parameters(t column.Type) column.Type {
	numbers := []int{}
	if (t.Kind == column.Decimal || t.Kind == column.String) && p.accept("(") {
		for more := true; more; more = len(numbers) < 2 && p.accept(",") {
			n, err := strconv.Atoi(p.peek(0))
			if err != nil {
				p.fail("expected a number")
			}
			p.next()
			numbers = append(numbers, n)
		}
		p.expect(")")
	}
	if t.Kind == column.Decimal {
		if len(numbers) == 0 {
			numbers = []int{10}
		}
		numbers = slices.Concat(numbers, []int{0})
		t.Precision, t.Scale = numbers[0], numbers[1]
	}
	return t
}
