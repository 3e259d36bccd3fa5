package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/ir"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// emitArrowSchema declares the function that returns the Arrow schema of the stored fields.
func (u *unit) emitArrowSchema(file *jen.File) {
	once, result := u.stem+"Schema", jen.Op("*").Qual(arrowPkg, "Schema")
	declare(file,
		comment(u.GoName+"Schema returns the Arrow schema of the stored fields of ["+u.GoName+"]."),
		jen.Func().Id(u.GoName+"Schema").Params().Add(result).Values(jen.Return(jen.Id(once).Call())))
	declare(file, nil, jen.Var().Id(once).Op("=").Qual("sync", "OnceValue").Call(
		jen.Func().Params().Add(result).Block(
			jen.Return(jen.Qual(arrowPkg, "NewSchema").Call(arrowFields(u.Fields), jen.Nil())),
		),
	))
}

func arrowFields(fields []*ir.Field) *jen.Statement {
	var items []jen.Code
	for _, f := range fields {
		if f.Omit {
			continue
		}
		var k keyed
		k.text("Name", f.Name)
		k.set("Type", arrowType(f.Type, f.Fields))
		k.flag("Nullable", nullable(f))
		if f.Description != "" {
			k.set("Metadata", jen.Qual(arrowPkg, "NewMetadata").Call(stringSlice("description"), stringSlice(f.Description)))
		}
		items = append(items, jen.Values(k...))
	}
	return jen.Index().Qual(arrowPkg, "Field").Add(lines(items...))
}

func arrowType(t column.Type, members []*ir.Field) jen.Code {
	var k keyed
	switch t.Kind {
	case column.Decimal:
		k.number("Precision", t.Precision)
		k.number("Scale", t.Scale)
		return jen.Op("&").Qual(arrowPkg, "Decimal128Type").Values(k...)
	case column.TimestampNTZ:
		k.set("Unit", jen.Qual(arrowPkg, "Microsecond"))
		return jen.Op("&").Qual(arrowPkg, "TimestampType").Values(k...)
	case column.List:
		return jen.Qual(arrowPkg, "ListOf").Call(arrowType(*t.Elem, members))
	case column.Map:
		return jen.Qual(arrowPkg, "MapOf").Call(jen.Qual(arrowPkg, kinds[column.String].arrow), arrowType(*t.Elem, members))
	case column.Struct:
		return jen.Qual(arrowPkg, "StructOf").Call(arrowFields(members).Op("..."))
	default:
		return jen.Qual(arrowPkg, kinds[t.Kind].arrow)
	}
}
