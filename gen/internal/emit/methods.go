package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/ir"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// emitMethods declares the struct's exported methods.
func (u *unit) emitMethods(file *jen.File) {
	pool := u.stem + "Pool"
	declare(file,
		comment("FromRawRecord parses raw into r and derives its fields. If the record is refused and r cannot show "+
			"why, the error is [record.Violations] or [record.ErrFiltered]. Otherwise call ["+u.GoName+
			".Validate] to learn whether the record would be loaded."),
		method(u.GoName, "FromRawRecord").Params(jen.Id("raw").Qual(recordPkg, "RawRecord")).Error().Block(
			jen.Return(jen.Id(pool).Dot("Read").Call(jen.Id("raw"), jen.Id("r").Dot("bind"))),
		))
	declare(file,
		comment("Validate applies the model's filters, constraints and rules to r. It returns nil if r would be "+
			"loaded, having cleared any value that the model nullifies; otherwise [record.Violations] or "+
			"[record.ErrFiltered]."),
		method(u.GoName, "Validate").Params().Error().Block(
			jen.Return(jen.Id(pool).Dot("Validate").Call(jen.Id("r").Dot("bind"))),
		))
	declare(file,
		comment("CupelBinding serves runtime.Read and runtime.Table."),
		method(u.GoName, "CupelBinding").Params().Qual(implPkg, "Binding").Block(
			jen.Return(jen.Qual(implPkg, "Binding").Values(
				jen.Id("Model").Op(":").Op("&").Id(u.modelVar()), jen.Id("Fields").Op(":").Id("r").Dot("bind"),
			)),
		))
	var k keyed
	k.set("Model", jen.Op("&").Id(u.modelVar()))
	declare(file, nil, jen.Var().Id(pool).Op("=").Qual(implPkg, "Pool").Values(k...))
}

func method(goStruct, name string) *jen.Statement {
	return jen.Func().Params(jen.Id("r").Op("*").Id(goStruct)).Id(name)
}

// emitBindings declares, for each struct, the method that copies it to and from vectors.
func (u *unit) emitBindings(file *jen.File) {
	declare(file, nil, bindMethod(u.GoName, u.Fields))
	for f := range ir.Walk(u.Fields) {
		if f.GoStruct != "" {
			declare(file, nil, bindMethod(f.GoStruct, f.Fields))
		}
	}
}

func cursorParam() jen.Code { return jen.Id("c").Op("*").Qual(bindPkg, "Cursor") }

func bindMethod(goStruct string, fields []*ir.Field) jen.Code {
	body := make([]jen.Code, len(fields))
	for i, f := range fields {
		if f.Type.Kind == column.Struct && !nullable(f) {
			body[i] = bindCall(jen.Id("r").Dot(f.GoName), f.Type, f.GoStruct, false)
		} else {
			body[i] = bindCall(jen.Op("&").Id("r").Dot(f.GoName), f.Type, f.GoStruct, nullable(f))
		}
	}
	return method(goStruct, "bind").Params(cursorParam()).Block(body...)
}

// bindCall binds the value that place points to.
func bindCall(place *jen.Statement, t column.Type, goStruct string, nullable bool) jen.Code {
	function := jen.Qual(bindPkg, kinds[t.Kind].name)
	switch {
	case nullable && !hasNil(t):
		return jen.Qual(bindPkg, "Null").Call(jen.Id("c"), place, bindFunc(t, goStruct, false))
	case t.Elem != nil:
		return function.Call(jen.Id("c"), place, bindFunc(*t.Elem, goStruct, true))
	case t.Kind == column.Struct:
		return function.Call(jen.Id("c"), place.Dot("bind"))
	default:
		return function.Call(jen.Id("c"), place)
	}
}

// bindFunc is a function that binds a value of type t.
func bindFunc(t column.Type, goStruct string, nullable bool) jen.Code {
	if !t.Kind.IsNested() && (!nullable || hasNil(t)) {
		return jen.Qual(bindPkg, kinds[t.Kind].name)
	}
	return jen.Func().Params(cursorParam(), jen.Id("p").Op("*").Add(goType(t, goStruct, nullable))).Block(
		bindCall(jen.Id("p"), t, goStruct, nullable),
	)
}
