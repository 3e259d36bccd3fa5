package gocode

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/sqlexpr/typed"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

const (
	columnPath = "github.com/cupel-data/cupel/runtime/impl/column"
	scalarPath = "github.com/cupel-data/cupel/runtime/impl/scalar"
	sqlfnPath  = "github.com/cupel-data/cupel/runtime/impl/sqlfn"
	recordPath = "github.com/cupel-data/cupel/runtime/record"
)

// kindName spells a kind as package column does.
func kindName(k column.Kind) string {
	if k == column.TimestampNTZ {
		return "TimestampNTZ"
	}
	return strings.ToUpper(k.String()[:1]) + k.String()[1:]
}

// values names the slice in which a vector of a flat type holds its values.
func values(vector *expr, t typed.Type) *expr { return vector.dot(kindName(t.Storage()) + "s") }

func goType(t typed.Type) *expr {
	switch storage := t.Storage(); storage {
	case column.Decimal:
		return qualified(scalarPath, "Int128")
	case column.Struct:
		return qualified(columnPath, "Ref")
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
	switch v := value.(type) {
	case bool:
		if v {
			return yes
		}
		return no
	case string:
		if strings.Contains(v, `\`) && strconv.CanBackquote(v) {
			return literal("`" + v + "`")
		}
		return literal(strconv.Quote(v))
	case float32:
		e := floatConstant(float64(v), 32)
		if !e.constant {
			return name("float32").cheapCall(e)
		}
		return e
	case float64:
		return floatConstant(v, 64)
	case scalar.Int128:
		if small := int64(v.Lo); v == scalar.Int128From(small) {
			return qualified(scalarPath, "Int128From").cheapCall(constant(small))
		}
		return qualified(sqlfnPath, "Int128").cheapCall(constant(v.Hi), constant(v.Lo))
	}
	return literal(fmt.Sprint(value))
}

func floatConstant(v float64, bits int) *expr {
	switch {
	case math.IsNaN(v):
		return qualified("math", "NaN").cheapCall()
	case math.IsInf(v, 0):
		return qualified("math", "Inf").cheapCall(constant(int(math.Copysign(1, v))))
	case v == 0 && math.Signbit(v):
		return qualified("math", "Copysign").cheapCall(constant(0), constant(-1))
	}
	return literal(strconv.FormatFloat(v, 'g', -1, bits))
}

// typeLiteral spells a column.Type.
func typeLiteral(t column.Type) *jen.Statement {
	item := func(key string, value jen.Code) jen.Code { return jen.Id(key).Op(":").Add(value) }
	items := []jen.Code{item("Kind", jen.Qual(columnPath, kindName(t.Kind)))}
	switch t.Kind {
	case column.Decimal:
		items = append(items, item("Precision", jen.Lit(t.Precision)), item("Scale", jen.Lit(t.Scale)))
	case column.List, column.Map:
		items = append(items, item("Elem", jen.Op("&").Add(typeLiteral(*t.Elem))))
	case column.Struct:
		var members []jen.Code
		for _, m := range t.Members {
			members = append(members, jen.Line().Values(item("Name", jen.Lit(m.Name)), item("Type", typeLiteral(m.Type))))
		}
		items = append(items, item("Members", jen.Index().Qual(columnPath, "Member").Values(append(members, jen.Line())...)))
	}
	return jen.Qual(columnPath, "Type").Values(items...)
}
