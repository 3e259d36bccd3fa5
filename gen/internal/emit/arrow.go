package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/gotext"
	"github.com/cupel-data/cupel/gen/internal/ir"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// emitArrowSchema declares the function that returns the Arrow schema of the stored fields.
func (u *unit) emitArrowSchema(file *jen.File) {
	once, result := u.stem+"Schema", jen.Op("*").Qual(gotext.ArrowPkg, "Schema")
	declare(file,
		comment(u.GoName+"Schema returns the Arrow schema of the stored fields of ["+u.GoName+"]."),
		jen.Func().Id(u.GoName+"Schema").Params().Add(result).Values(jen.Return(jen.Id(once).Call())))
	declare(file, nil, jen.Var().Id(once).Op("=").Qual("sync", "OnceValue").Call(
		jen.Func().Params().Add(result).Block(
			jen.Return(jen.Qual(gotext.ArrowPkg, "NewSchema").Call(arrowFields(u.Fields), jen.Nil())),
		),
	))
}

func arrowFields(fields []*ir.Field) *jen.Statement {
	var items []jen.Code
	for _, f := range fields {
		if f.Omit {
			continue
		}
		var k gotext.Keyed
		k.Text("Name", f.Name)
		k.Set("Type", arrowType(f.Type, f.Fields))
		k.Flag("Nullable", nullable(f))
		if f.Description != "" {
			k.Set("Metadata", jen.Qual(gotext.ArrowPkg, "MetadataFrom").Call(mappingLiteral(map[string]string{"description": f.Description})))
		}
		items = append(items, jen.Values(k...))
	}
	return jen.Index().Qual(gotext.ArrowPkg, "Field").Add(gotext.Lines(items...))
}

func arrowType(t column.Type, members []*ir.Field) jen.Code {
	switch t.Kind {
	case column.Decimal:
		var k gotext.Keyed
		k.Number("Precision", t.Precision)
		k.Number("Scale", t.Scale)
		return jen.Op("&").Qual(gotext.ArrowPkg, "Decimal128Type").Values(k...)
	case column.List:
		return jen.Qual(gotext.ArrowPkg, "ListOf").Call(arrowType(*t.Elem, members))
	case column.Map:
		return jen.Qual(gotext.ArrowPkg, "MapOf").Call(gotext.Kinds[column.String].Arrow, arrowType(*t.Elem, members))
	case column.Struct:
		return jen.Qual(gotext.ArrowPkg, "StructOf").Call(arrowFields(members).Op("..."))
	default:
		return gotext.Kinds[t.Kind].Arrow
	}
}
