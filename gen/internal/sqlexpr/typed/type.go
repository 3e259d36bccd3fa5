// Package typed is a checked expression: a tree of a few simple operations, in which every conversion is explicit and
// every SQL function has become calls of Go functions.
package typed

import (
	"slices"
	"strings"

	"github.com/cupel-data/cupel/gen/internal/gotext"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// Unit is a field of an interval.
type Unit uint8

// The units, largest first. The zero Unit is for types that are not intervals.
const (
	Year Unit = iota + 1
	Month
	Day
	Hour
	Minute
	Second
)

// String spells the unit as SQL does.
func (u Unit) String() string {
	return [...]string{"", "year", "month", "day", "hour", "minute", "second"}[u]
}

// Type is a type of the model language, or an interval. An interval exists only within an expression: its Kind is
// Void, and its value is an int64 of months or of microseconds.
type Type struct {
	column.Type
	From, To Unit
}

// The types that have no parameters.
var (
	Void         = Of(column.Void)
	Bool         = Of(column.Bool)
	Int32        = Of(column.Int32)
	Int64        = Of(column.Int64)
	Float64      = Of(column.Float64)
	String       = Of(column.String)
	Binary       = Of(column.Binary)
	Date         = Of(column.Date)
	Timestamp    = Of(column.Timestamp)
	TimestampNTZ = Of(column.TimestampNTZ)
)

// Of returns the type of a kind that has no parameters.
func Of(kind column.Kind) Type { return Type{Type: column.Type{Kind: kind}} }

// Decimal returns decimal(precision,scale).
func Decimal(precision, scale int) Type {
	return Type{Type: column.Type{Kind: column.Decimal, Precision: precision, Scale: scale}}
}

// Container returns the list or the map of elem.
func Container(kind column.Kind, elem Type) Type {
	return Type{Type: column.Type{Kind: kind, Elem: &elem.Type}}
}

// Struct returns the struct of the given members.
func Struct(members []column.Member) Type {
	return Type{Type: column.Type{Kind: column.Struct, Members: slices.Clip(members)}}
}

// Element returns the type of a list's elements or a map's values.
func (t Type) Element() Type { return Type{Type: *t.Elem} }

// Member returns the type of a struct's member.
func (t Type) Member(i int) Type { return Type{Type: t.Members[i].Type} }

// IsVoid reports whether t is the type of a bare NULL.
func (t Type) IsVoid() bool { return t.Kind == column.Void && !t.IsInterval() }

// IsInterval reports whether t is an interval of either family.
func (t Type) IsInterval() bool { return t.From != 0 }

// IsMonths reports whether t is an interval of years and months.
func (t Type) IsMonths() bool { return t.From == Year || t.From == Month }

// Equal reports whether t and u are the same type.
func (t Type) Equal(u Type) bool { return t.Type.Equal(u.Type) && t.From == u.From && t.To == u.To }

// String spells the type as a model does.
func (t Type) String() string {
	switch {
	case t.IsVoid():
		return "null"
	case !t.IsInterval():
		return t.Type.String()
	case t.From == t.To:
		return "interval " + t.From.String()
	}
	return strings.Join([]string{"interval", t.From.String(), "to", t.To.String()}, " ")
}

// Storage returns the widest kind whose values have the same Go type as t's. For every nested type it is Struct.
func (t Type) Storage() column.Kind {
	if t.IsInterval() {
		return column.Int64
	}
	return gotext.Kinds[t.Kind].Storage
}
