package emit

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLongLinesAreFolded(t *testing.T) {
	long := strings.NewReplacer("A", strings.Repeat("a", 54), "S", `"`+strings.Repeat("(, && {", 22)+`"`)
	for _, test := range [][2]string{
		{"f(A, A)", "f(A, A)"},
		{"x, ok = g(f(A, A, A...)), true", "x, ok = g(f(\n\tA, A,\n\tA...,\n)), true"},
		{"_ = T{X: 1, Y: S}", "_ = T{\n\tX: 1,\n\tY: S,\n}"},
		{"_ = S", "_ = S"},
		{"// A, A && A", "// A, A && A"},
		{"if A1 || (A2 && A3) {\n}", "if A1 ||\n\t(A2 && A3) {\n}"},
		{"_ = !(A1 && A2 && A3)", "_ = !(A1 &&\n\tA2 && A3)"},
		{"switch x {\ncase A, A, A:\n}", "switch x {\ncase A, A,\n\tA:\n}"},
		{"switch x {\ncase S, 1:\n}", "switch x {\ncase S,\n\t1:\n}"},
	} {
		file := func(body string) string {
			return "package p\n\nfunc _() {\n\t" + strings.ReplaceAll(long.Replace(body), "\n", "\n\t") + "\n}\n"
		}
		got, err := foldLongLines([]byte(file(test[0])))
		if diff := cmp.Diff(file(test[1]), string(got)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", test[0], err, diff)
		}
	}
}
