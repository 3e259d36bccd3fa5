package sqlexpr

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"
)

const mistakesPath = "testdata/mistakes.txt"

// mistakes returns the expressions of a file in which each is followed by its errors, indented.
func mistakes(t testing.TB) (all []string) {
	t.Helper()
	for line := range strings.SplitSeq(string(read(t, mistakesPath)), "\n") {
		if sql, ok := strings.CutPrefix(line, "> "); ok {
			all = append(all, sql)
		}
	}
	return all
}

// pointOut shows an expression with a caret under each of its errors.
func pointOut(sql string, errs []Error) string {
	text := "> " + sql + "\n"
	for _, err := range errs {
		text += fmt.Sprintf("  %*s^ %s\n", utf8.RuneCountInString(sql[:err.Offset]), "", err.Message)
	}
	return text
}

func TestMistakesPointAtTheirToken(t *testing.T) {
	scope := userScope(edgeTable(t).scope)
	var report strings.Builder
	for _, sql := range mistakes(t) {
		_, errs := Compile(sql, scope)
		if errs == nil {
			t.Errorf("%q is accepted", sql)
		}
		report.WriteString(pointOut(sql, errs))
	}
	golden(t, mistakesPath, report.String())
}

func TestNestingIsLimited(t *testing.T) {
	scope := edgeTable(t).scope
	raised := scope
	raised.Nesting = 1000
	for _, form := range [][3]string{
		{"(", "i", ")"}, {"abs(", "i", ")"}, {"- ", "i", ""}, {"NOT ", "b", ""}, {"", "i", " + i"}, {"", "i", "::int"},
		{"li[", "0", "]"}, {"cast(", "i", " AS int)"}, {"CASE WHEN b THEN ", "1", " END"}, {"b IN (", "b", ")"},
		// These read an operand more than once, which must not double the work at each level.
		{"nullif(", "i", ", n)"}, {"greatest(", "i", ", n)"}, {"(", "b", " <=> b2)"}, {"(", "b", " BETWEEN b2 AND b)"},
		{"concat_ws(", "s", ", s, t)"}, {"try_cast(", "num", " AS int)"},
	} {
		nest := func(depth int) string {
			return strings.Repeat(form[0], depth) + form[1] + strings.Repeat(form[2], depth)
		}
		if e, errs := Compile(nest(256), scope); errs != nil {
			t.Errorf("%s, 256 deep: %v", nest(1), errs)
		} else if len(e.EmitStore(testHost(jen.NewFile("main")), jen.Id("dst"))) == 0 {
			t.Errorf("%s, 256 deep, gives no code", nest(1))
		}
		for _, depth := range []int{257, 10_000} {
			if _, errs := Compile(nest(depth), scope); len(errs) != 1 || !strings.Contains(errs[0].Message, "--max-nesting") {
				t.Errorf("%s, %d deep: %v", nest(1), depth, errs)
			}
		}
		if _, errs := Compile(nest(1000), raised); errs != nil {
			t.Errorf("%s, with the limit raised: %v", nest(1), errs)
		}
	}
	for _, list := range []string{"b" + strings.Repeat(" OR b2", 1000), "i IN (0" + strings.Repeat(", 1", 1000) + ")"} {
		if _, errs := Compile(list, scope); errs != nil {
			t.Errorf("a long list counts as nesting: %v", errs)
		}
	}
}
