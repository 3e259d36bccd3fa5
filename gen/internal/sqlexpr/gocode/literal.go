package gocode

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/gotext"
	"github.com/cupel-data/cupel/gen/internal/sqlexpr/typed"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// values names the slice in which a vector of a flat type holds its values.
func values(vector *expr, t typed.Type) *expr {
	return vector.dot(gotext.Kinds[t.Storage()].Name + "s")
}

func goType(t typed.Type) *expr {
	switch storage := t.Storage(); storage {
	case column.Decimal:
		return qualified(gotext.ScalarPkg, "Int128")
	case column.Struct:
		return qualified(gotext.ColumnPkg, "Ref")
	default:
		return name(storage.String())
	}
}

// zero stands in for the value of a null, which is never evaluated.
func zero(t typed.Type) *expr {
	switch t.Storage() {
	case column.Bool:
		return no
	case column.String:
		return constant("")
	case column.Decimal:
		return constant(scalar.Int128{})
	case column.Struct:
		return ref(name("nil"), constant(0))
	}
	return constant(0)
}

func constant(value any) *expr {
	switch text, ok := gotext.Constant(value); {
	case value == true:
		return yes
	case value == false:
		return no
	case ok:
		return literal(text)
	}
	return leaf(fmt.Sprintf("%T(%#[1]v)", value), func() jen.Code { return gotext.Value(value) })
}
