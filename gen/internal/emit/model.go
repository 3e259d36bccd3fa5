package emit

import (
	"maps"
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/gen/internal/ir"
	"github.com/cupel-data/cupel/runtime/impl/declared"
)

func (u *unit) modelVar() string { return u.stem + "Model" }

// emitModel declares the impl.Model. As a variable it is plain data in the binary, which costs nothing to compile or
// to start.
func (u *unit) emitModel(file *jen.File) {
	var k keyed
	k.text("Name", u.Name)
	k.text("Description", u.Description)
	k.text("Group", u.Group)
	k.text("Fingerprint", u.Fingerprint)
	k.texts("Match", u.Match)
	if u.Stream != nil {
		k.set("Stream", streamLiteral(u.Stream))
	}
	k.flag("Once", u.Once)
	k.set("Source", sourceLiteral(u.Source))
	k.set("Fields", fieldsLiteral(u.Fields))
	k.set("Rules", u.rulesLiteral())
	k.set("Checks", checksLiteral(u.Checks))
	k.set("Silver", silverLiteral(u.Silver))
	k.text("QuarantineTable", u.QuarantineTable)
	u.setJob(&k)
	k.set("Schema", jen.Id(u.GoName+"Schema"))
	k.set("NewMapper", jen.Id(u.newMapperFunc()))
	declare(file, nil, jen.Var().Id(u.modelVar()).Op("=").Qual(implPkg, "Model").Add(lines(k...)))
}

func fieldsLiteral(fields []*ir.Field) jen.Code {
	items := make([]jen.Code, len(fields))
	for i, f := range fields {
		var k keyed
		k.text("Name", f.Name)
		k.set("Type", columnType(f.Type))
		k.texts("From", f.From)
		k.flag("Trim", f.Trim)
		k.texts("Nulls", f.Nulls)
		k.text("Case", f.Case)
		if len(f.Mapping) > 0 {
			k.set("Mapping", mappingLiteral(f.Mapping))
		}
		k.text("Split", f.Split)
		k.texts("Formats", f.Formats)
		k.text("Timezone", f.Timezone)
		k.text("Ambiguous", f.Ambiguous)
		k.flag("HasDefault", f.Default != nil)
		k.flag("Required", !nullable(f))
		k.flag("Omit", f.Omit)
		if len(f.Fields) > 0 {
			k.set("Members", fieldsLiteral(f.Fields))
		}
		items[i] = jen.Values(k...)
	}
	return jen.Index().Qual(implPkg, "Field").Add(lines(items...))
}

func mappingLiteral(mapping map[string]string) jen.Code {
	var items []jen.Code
	for _, from := range slices.Sorted(maps.Keys(mapping)) {
		items = append(items, jen.Lit(from).Op(":").Lit(mapping[from]))
	}
	return jen.Map(jen.String()).String().Values(wrapped(items)...)
}

func sourceLiteral(s declared.Source) jen.Code {
	var k, limits keyed
	k.text("Format", s.Format)
	k.text("Delimiter", s.Delimiter)
	k.text("Quote", s.Quote)
	k.text("Escape", s.Escape)
	k.text("Comment", s.Comment)
	k.flag("SingleLine", s.SingleLine)
	k.text("Header", s.Header)
	k.texts("Columns", s.Columns)
	k.number("SkipRows", s.SkipRows)
	k.text("Encoding", s.Encoding)
	k.text("Decimal", s.Decimal)
	k.text("Thousands", s.Thousands)
	k.texts("Nulls", s.Nulls)
	k.flag("Trim", s.Trim)
	k.text("Records", s.Records)
	k.text("UnknownColumns", s.UnknownColumns)
	k.text("MissingColumns", s.MissingColumns)
	k.text("OnRedelivery", s.OnRedelivery)
	k.text("AfterLoad", s.AfterLoad)
	limits.number("RecordBytes", s.Limits.RecordBytes)
	limits.number("Columns", s.Limits.Columns)
	limits.number("Nesting", s.Limits.Nesting)
	limits.number("ArchiveMembers", s.Limits.ArchiveMembers)
	limits.number("Expansion", s.Limits.Expansion)
	if len(limits) > 0 {
		k.set("Limits", jen.Qual(implPkg, "Limits").Values(limits...))
	}
	return jen.Qual(implPkg, "Source").Add(lines(k...))
}

func checksLiteral(checks []declared.Check) jen.Code {
	items := make([]jen.Code, len(checks))
	for i, c := range checks {
		var k keyed
		k.set("Kind", jen.Qual(implPkg, camel(ir.CheckKeys[c.Kind])))
		k.texts("Fields", c.Fields)
		switch c.Kind {
		case declared.MinRows, declared.MaxRows:
			k.set("Rows", integer(c.Rows))
		case declared.MaxRejectedPercent:
			k.set("Percent", float(c.Percent, 64))
		case declared.Fresh:
			k.set("MaxAge", duration(c.MaxAge))
		}
		k.set("OnFail", action(c.OnFail))
		items[i] = jen.Values(k...)
	}
	return jen.Index().Qual(implPkg, "Check").Add(lines(items...))
}

func duration(d time.Duration) jen.Code {
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"Hour", time.Hour}, {"Minute", time.Minute}, {"Second", time.Second}} {
		if d%unit.length == 0 {
			return integer(int64(d/unit.length)).Op("*").Qual("time", unit.name)
		}
	}
	return integer(int64(d))
}

func action(a declared.Action) jen.Code { return jen.Qual(implPkg, camel(a.String())) }

func silverLiteral(s ir.Silver) jen.Code {
	var k keyed
	k.text("Table", s.Table)
	k.texts("PartitionBy", s.PartitionBy)
	k.text("Compression", s.Compression)
	if s.Format != "delta" {
		return jen.Qual(implPkg, "Silver").Values(k...)
	}
	k.text("Format", s.Format)
	if s.Mode != "append" {
		k.text("Mode", s.Mode)
	}
	if len(s.Properties) > 0 {
		k.set("Properties", mappingLiteral(s.Properties))
	}
	k.flag("ReplaceOtherSources", s.ReplaceOtherSources)
	if s.Mode == "merge" {
		k.set("Merge", mergeLiteral(s.Merge))
	}
	return jen.Qual(implPkg, "Silver").Add(lines(k...))
}

func mergeLiteral(m declared.Merge) jen.Code {
	var k keyed
	k.texts("Keys", m.Keys)
	k.texts("SequenceBy", m.SequenceBy)
	k.number("SCDType", m.SCDType)
	k.text("Deletes", m.Deletes)
	k.text("Truncates", m.Truncates)
	k.flag("IgnoreNullUpdates", m.IgnoreNullUpdates)
	k.texts("TrackHistoryColumns", m.TrackHistoryColumns)
	return jen.Op("&").Qual(implPkg, "Merge").Add(lines(k...))
}
