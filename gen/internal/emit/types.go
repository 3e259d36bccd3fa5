package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

// kind is how one kind of the model language is spelled in generated code.
type kind struct {
	// name is its constant in package column and, for a flat kind, its function in package bind.
	name string
	// goPackage and goType name a flat kind's Go type.
	goPackage, goType string
	// values is the method of impl.Column that gives its values.
	values string
	// arrow is a flat kind's Arrow type, where package arrow has a variable for it.
	arrow string
}

var kinds = [...]kind{
	column.Bool:         {"Bool", "", "bool", "Bool", "FixedWidthTypes.Boolean"},
	column.Int8:         {"Int8", "", "int8", "Int32", "PrimitiveTypes.Int8"},
	column.Int16:        {"Int16", "", "int16", "Int32", "PrimitiveTypes.Int16"},
	column.Int32:        {"Int32", "", "int32", "Int32", "PrimitiveTypes.Int32"},
	column.Int64:        {"Int64", "", "int64", "Int64", "PrimitiveTypes.Int64"},
	column.Float32:      {"Float32", "", "float32", "Float32", "PrimitiveTypes.Float32"},
	column.Float64:      {"Float64", "", "float64", "Float64", "PrimitiveTypes.Float64"},
	column.Decimal:      {"Decimal", recordPkg, "Decimal", "Decimal", ""},
	column.String:       {"String", "", "string", "Text", "BinaryTypes.String"},
	column.Binary:       {"Binary", "", "[]byte", "Text", "BinaryTypes.Binary"},
	column.Date:         {"Date", recordPkg, "Date", "Int32", "FixedWidthTypes.Date32"},
	column.Timestamp:    {"Timestamp", "time", "Time", "Int64", "FixedWidthTypes.Timestamp_us"},
	column.TimestampNTZ: {"TimestampNTZ", "time", "Time", "Int64", ""},
	column.List:         {name: "List"},
	column.Map:          {name: "Map"},
	column.Struct:       {name: "Struct"},
}

// hasNil reports whether Go's nil stands for a null of type t, which then needs no record.Null.
func hasNil(t column.Type) bool { return t.Elem != nil || t.Kind == column.Binary }

// goType is the Go type of a value of type t. Any struct in it is the one named.
func goType(t column.Type, goStruct string, nullable bool) *jen.Statement {
	switch k := kinds[t.Kind]; {
	case nullable && !hasNil(t):
		return jen.Qual(recordPkg, "Null").Types(goType(t, goStruct, false))
	case t.Kind == column.List:
		return jen.Index().Add(goType(*t.Elem, goStruct, true))
	case t.Kind == column.Map:
		return jen.Map(jen.String()).Add(goType(*t.Elem, goStruct, true))
	case t.Kind == column.Struct:
		return jen.Id(goStruct)
	case k.goPackage != "":
		return jen.Qual(k.goPackage, k.goType)
	default:
		return jen.Id(k.goType)
	}
}

// columnType is the literal of t.
func columnType(t column.Type) *jen.Statement {
	var k keyed
	k.set("Kind", jen.Qual(columnPkg, kinds[t.Kind].name))
	k.number("Precision", t.Precision)
	k.number("Scale", t.Scale)
	if t.Elem != nil {
		k.set("Elem", jen.Op("&").Add(columnType(*t.Elem)))
	}
	if t.Kind == column.Struct {
		var members []jen.Code
		for _, m := range t.Members {
			var member keyed
			member.text("Name", m.Name)
			member.set("Type", columnType(m.Type))
			members = append(members, jen.Values(member...))
		}
		k.set("Members", jen.Index().Qual(columnPkg, "Member").Add(lines(members...)))
	}
	return jen.Qual(columnPkg, "Type").Values(k...)
}
