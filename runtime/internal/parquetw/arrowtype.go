package parquetw

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

var arrowTypes = map[column.Kind]arrow.DataType{
	column.Bool: arrow.FixedWidthTypes.Boolean, column.Int8: arrow.PrimitiveTypes.Int8,
	column.Int16: arrow.PrimitiveTypes.Int16, column.Int32: arrow.PrimitiveTypes.Int32,
	column.Int64: arrow.PrimitiveTypes.Int64, column.Float32: arrow.PrimitiveTypes.Float32,
	column.Float64: arrow.PrimitiveTypes.Float64, column.String: arrow.BinaryTypes.String,
	column.Binary: arrow.BinaryTypes.Binary, column.Date: arrow.FixedWidthTypes.Date32,
	column.Timestamp: arrow.FixedWidthTypes.Timestamp_us, column.TimestampNTZ: &arrow.TimestampType{Unit: arrow.Microsecond},
}

// ArrowType returns the Arrow form of a type, in which all the parts of a nested value are nullable.
func ArrowType(t column.Type) arrow.DataType {
	switch t.Kind {
	case column.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case column.List:
		return arrow.ListOf(ArrowType(*t.Elem))
	case column.Map:
		return arrow.MapOf(arrow.BinaryTypes.String, ArrowType(*t.Elem))
	case column.Struct:
		fields := make([]arrow.Field, len(t.Members))
		for i, m := range t.Members {
			fields[i] = arrow.Field{Name: m.Name, Type: ArrowType(m.Type), Nullable: true}
		}
		return arrow.StructOf(fields...)
	}
	return arrowTypes[t.Kind]
}
