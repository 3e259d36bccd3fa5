package sqlexpr

import (
	"io"
	"testing"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

// FuzzCompile asks of any text that it is refused with a message and a position, or becomes Go that parses.
func FuzzCompile(f *testing.F) {
	scope := userScope(edgeTable(f).scope)
	for i, sql := range corpus(f) {
		if i%8 == 0 { // neighbours are much alike
			f.Add(sql)
		}
	}
	for _, sql := range mistakes(f) {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		e, errs := Compile(sql, scope)
		if (e == nil) == (len(errs) == 0) {
			t.Fatalf("%q gives %v and %v", sql, e, errs)
		}
		for _, err := range errs {
			if err.Offset < 0 || err.Offset > len(sql) || err.Message == "" || !utf8.ValidString(err.Message) {
				t.Errorf("%q is refused with %q at %d", sql, err.Message, err.Offset)
			}
		}
		if e == nil {
			return
		}
		file := jen.NewFile("main")
		host := testHost(file)
		if e.IsPredicate() {
			file.Func().Id("test").Params().Block(e.EmitUnless(host, jen.Return())...)
		}
		for _, to := range []column.Type{e.Type(), {Kind: column.String}} {
			if stored, err := e.AssignTo(to); err == nil {
				file.Func().Id("store").Params().Block(stored.EmitStore(host, jen.Id("dst"))...)
			}
		}
		if err := file.Render(io.Discard); err != nil {
			t.Errorf("%q: %v", sql, err)
		}
	})
}
