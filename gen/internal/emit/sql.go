package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/ir"
	"github.com/cupel-data/cupel/gen/internal/sqlexpr"
)

// global is a package-level variable that compiled SQL asked for.
type global struct {
	name, source string
	value        jen.Code
}

func (u *unit) global(hint string, value jen.Code) jen.Code {
	source := fmt.Sprintf("%#v", jen.Var().Id("_").Op("=").Add(value))
	i := slices.IndexFunc(u.globals, func(g global) bool { return g.source == source })
	if i < 0 {
		i = len(u.globals)
		// The underscore keeps the name apart from those of a model whose stem continues this one.
		u.globals = append(u.globals, global{fmt.Sprintf("%s%s_%d", u.stem, hint, i+1), source, value})
	}
	return jen.Id(u.globals[i].name)
}

// host lets an expression's statements run in a method of the mapper. Run-time errors go to reporter's Fail.
func (u *unit) host(row, reporter jen.Code) sqlexpr.Host {
	return sqlexpr.Host{
		Vector: func(field int) jen.Code { return u.column(field).Dot("Vector") },
		Row:    func() jen.Code { return row },
		Env:    func() jen.Code { return jen.Id("m").Dot("batch").Dot("Env") },
		Global: u.global,
		Fail: func(message jen.Code) []jen.Code {
			return []jen.Code{jen.Add(reporter).Dot("Fail").Call(row, message)}
		},
	}
}

func (u *unit) reads(e *ir.Expr) []jen.Code {
	columns := make([]jen.Code, len(e.Reads))
	for i, f := range e.Reads {
		columns[i] = u.column(f.Index)
	}
	return columns
}

// sameForEveryRow reports whether e needs evaluating only once a batch.
func sameForEveryRow(e *ir.Expr) bool {
	pseudo := e.PseudoColumns()
	return len(e.Reads) == 0 && !slices.Contains(pseudo, "_row") && !slices.Contains(pseudo, "_rescued_data")
}

func (u *unit) deriveBody(f *ir.Field) []jen.Code {
	column := func() *jen.Statement { return u.column(f.Index) }
	if sameForEveryRow(f.Expr) {
		store := f.Expr.EmitStore(u.host(jen.Lit(0), column()), column().Dot("Vector"))
		return slices.Concat([]jen.Code{column().Dot("DeriveOnce").Call()}, store, []jen.Code{column().Dot("Spread").Call()})
	}
	var onSkip []jen.Code
	if f.Type.Kind.IsNested() {
		onSkip = append(onSkip, column().Dot("AppendNull").Call())
	}
	// A nested value is appended, so its statements need not name the row.
	row := jen.Id("_")
	host := u.host(jen.Id("row"), column())
	host.Row = func() jen.Code { row = jen.Id("row"); return jen.Id("row") }
	if f.Expr.CanFail() {
		host.Row()
	}
	store := f.Expr.EmitStore(host, column().Dot("Vector"))
	return []jen.Code{overRows(row, column().Dot("Derive").Call(u.reads(f.Expr)...), onSkip, store)}
}

func (u *unit) filterBody(filter *ir.Expr) []jen.Code {
	return u.conditionBody("filter", jen.Dot("Where").Call(u.reads(filter)...), filter)
}

func (u *unit) ruleBody(rule ir.Rule) []jen.Code {
	args := append([]jen.Code{jen.Lit(rule.Name)}, u.reads(rule.Check)...)
	return u.conditionBody("rule", jen.Dot("Rule").Call(args...), rule.Check)
}

func (u *unit) conditionBody(name string, start *jen.Statement, e *ir.Expr) []jen.Code {
	if e.ReadsPseudoColumns() {
		start.Dot("ReadingDelivery").Call()
	}
	row := jen.Id("row")
	judge := e.EmitUnless(u.host(row, jen.Id(name)), jen.Id(name).Dot("Unmet").Call(row))
	if len(judge) == 0 { // always TRUE
		return nil
	}
	return []jen.Code{
		jen.Id(name).Op(":=").Id("m").Dot("batch").Add(start),
		overRows(row, jen.Id(name).Dot("Skips"), nil, judge),
	}
}

func overRows(row, skips jen.Code, onSkip, body []jen.Code) jen.Code {
	skip := jen.If(jen.Id("skip")).Block(append(onSkip, jen.Continue())...)
	return jen.For(jen.List(row, jen.Id("skip")).Op(":=").Range().Add(skips)).Block(append([]jen.Code{skip}, body...)...)
}
