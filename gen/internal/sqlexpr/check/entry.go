package check

import (
	"fmt"
	"math"
	"strings"

	"github.com/cupel-data/cupel/gen/internal/sqlexpr/typed"
)

// lowering turns checked operands into the result of an operator or a function.
type lowering func(c *checker, args []*typed.Node) *typed.Node

// Entry is one operator or function.
type Entry struct {
	// Names are a function's name and its aliases, or an operator's spellings as package syntax gives them.
	Names []string
	// Usage and Doc are for the reference page.
	Usage, Doc string

	least, most int // operands
	lower       lowering
}

// Section is a group of entries on the reference page.
type Section struct {
	Title   string
	Entries []Entry
}

var byName = func() map[string]Entry {
	entries := map[string]Entry{}
	for _, section := range Table {
		for _, entry := range section.Entries {
			for _, name := range entry.Names {
				entries[name] = entry
			}
		}
	}
	return entries
}()

// function makes an entry from its usage, such as "round(x[, places])" or "concat(s, ...)", which gives its name and
// how many arguments it takes.
func function(usage, doc string, lower lowering, aliases ...string) Entry {
	name, params, _ := strings.Cut(strings.TrimSuffix(usage, ")"), "(")
	count := func(params string) int {
		return len(strings.FieldsFunc(params, func(r rune) bool { return strings.ContainsRune(", [].", r) }))
	}
	required, _, _ := strings.Cut(params, "[")
	e := Entry{append([]string{name}, aliases...), usage, doc, count(required), count(params), lower}
	if strings.Contains(params, "...") {
		e.most = math.MaxInt
	}
	return e
}

// operator makes an entry whose operands the grammar has counted.
func operator(usage, doc string, lower lowering, names ...string) Entry {
	return Entry{names, usage, doc, 0, math.MaxInt, lower}
}

func (e Entry) arity() string {
	switch {
	case e.most == math.MaxInt:
		return fmt.Sprintf("%d or more arguments", e.least)
	case e.least < e.most:
		return fmt.Sprintf("%d to %d arguments", e.least, e.most)
	case e.most == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", e.most)
}

// calls lowers to one call of a Go function, whose parameters have the given types.
func calls(function any, result typed.Type, params ...typed.Type) lowering {
	return func(c *checker, args []*typed.Node) *typed.Node {
		for i, t := range params {
			args[i] = c.coerce(args[i], t)
		}
		return apply(result, function, args...)
	}
}

// lastDefaults gives the last of so many arguments a string to stand in for it.
func (lower lowering) lastDefaults(count int, value string) lowering {
	return func(c *checker, args []*typed.Node) *typed.Node {
		return lower(c, append(args[:count-1], argument(args, count-1, text(value))))
	}
}

func (lower lowering) negated(c *checker, args []*typed.Node) *typed.Node { return not(lower(c, args)) }

// argument returns an optional argument.
func argument(args []*typed.Node, i int, otherwise *typed.Node) *typed.Node {
	if i < len(args) {
		return args[i]
	}
	return otherwise
}
