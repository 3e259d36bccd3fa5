package emit

import (
	"cmp"
	"encoding/base64"
	"math"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/ir"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// printed spells a literal as `process check --print` does, less any quotes.
func printed(l ir.Literal) string {
	switch v := l.Value; v.Type.Kind {
	case column.Bool:
		return strconv.FormatBool(v.Bools[0])
	case column.Int8, column.Int16, column.Int32:
		return strconv.Itoa(int(v.Int32s[0]))
	case column.Int64:
		return strconv.FormatInt(v.Int64s[0], 10)
	case column.Float32:
		return string(scalar.AppendFloat(nil, float64(v.Float32s[0]), 32))
	case column.Float64:
		return string(scalar.AppendFloat(nil, v.Float64s[0], 64))
	case column.Decimal:
		return string(scalar.AppendDecimal(nil, v.Decimals[0], v.Type.Scale))
	case column.Binary:
		return base64.StdEncoding.EncodeToString([]byte(v.Strings[0]))
	case column.Date:
		return string(scalar.AppendDate(nil, v.Int32s[0]))
	case column.Timestamp:
		return string(scalar.AppendTimestamp(nil, v.Int64s[0]))
	case column.TimestampNTZ:
		return string(scalar.AppendTimestampNTZ(nil, v.Int64s[0]))
	default:
		return v.Strings[0]
	}
}

// stored is the Go expression for a literal as a vector holds it, with a comment where that cannot be read.
func stored(l ir.Literal) jen.Code {
	meaning := jen.Comment("/* " + printed(l) + " */")
	switch v := l.Value; v.Type.Kind {
	case column.String, column.Binary:
		return jen.Lit(v.Strings[0])
	case column.Float32:
		return float(float64(v.Float32s[0]), 32)
	case column.Float64:
		return float(v.Float64s[0], 64)
	case column.Decimal:
		unscaled := v.Decimals[0]
		if small := int64(unscaled.Lo); scalar.Int128From(small) == unscaled {
			return jen.Qual(scalarPkg, "Int128From").Call(integer(small).Add(meaning))
		}
		var k keyed
		k.set("Hi", integer(unscaled.Hi))
		k.set("Lo", jen.Id(strconv.FormatUint(unscaled.Lo, 10)))
		return jen.Qual(scalarPkg, "Int128").Values(k...).Add(meaning)
	case column.Date:
		return integer(int64(v.Int32s[0])).Add(meaning)
	case column.Timestamp, column.TimestampNTZ:
		return integer(v.Int64s[0]).Add(meaning)
	default:
		return jen.Id(printed(l))
	}
}

// integer is an untyped constant; jen.Lit would convert it.
func integer(n int64) *jen.Statement { return jen.Id(strconv.FormatInt(n, 10)) }

func float(f float64, bits int) *jen.Statement {
	var call *jen.Statement
	switch {
	case math.IsNaN(f):
		call = jen.Qual("math", "NaN").Call()
	case math.IsInf(f, 0):
		call = jen.Qual("math", "Inf").Call(jen.Lit(cmp.Compare(f, 0)))
	case f == 0 && math.Signbit(f):
		call = jen.Qual("math", "Copysign").Call(jen.Lit(0), jen.Lit(-1))
	default:
		return jen.Id(string(scalar.AppendFloat(nil, f, bits)))
	}
	if bits == 32 {
		return jen.Float32().Call(call)
	}
	return call
}

// compareLiterals orders the kinds whose enums impl searches by halves, and leaves the others as written.
func compareLiterals(a, b ir.Literal) int {
	switch x, y := a.Value, b.Value; kinds[x.Type.Kind].values {
	case "Int32":
		return cmp.Compare(x.Int32s[0], y.Int32s[0])
	case "Int64":
		return cmp.Compare(x.Int64s[0], y.Int64s[0])
	case "Float32":
		return cmp.Compare(x.Float32s[0], y.Float32s[0])
	case "Float64":
		return cmp.Compare(x.Float64s[0], y.Float64s[0])
	case "Text":
		return cmp.Compare(x.Strings[0], y.Strings[0])
	default:
		return 0
	}
}
