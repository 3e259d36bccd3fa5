package engine

import (
	"bytes"
	"fmt"
	"os"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/internal/parquetw"
)

// flatTypes spells each flat kind but decimal for the engines.
var flatTypes = map[column.Kind]struct {
	arrow         arrow.DataType
	duckDB, spark string
}{
	column.Bool:         {arrow.FixedWidthTypes.Boolean, "BOOLEAN", "boolean"},
	column.Int8:         {arrow.PrimitiveTypes.Int8, "TINYINT", "byte"},
	column.Int16:        {arrow.PrimitiveTypes.Int16, "SMALLINT", "short"},
	column.Int32:        {arrow.PrimitiveTypes.Int32, "INTEGER", "integer"},
	column.Int64:        {arrow.PrimitiveTypes.Int64, "BIGINT", "long"},
	column.Float32:      {arrow.PrimitiveTypes.Float32, "FLOAT", "float"},
	column.Float64:      {arrow.PrimitiveTypes.Float64, "DOUBLE", "double"},
	column.String:       {arrow.BinaryTypes.String, "VARCHAR", "string"},
	column.Binary:       {arrow.BinaryTypes.Binary, "BLOB", "binary"},
	column.Date:         {arrow.FixedWidthTypes.Date32, "DATE", "date"},
	column.Timestamp:    {arrow.FixedWidthTypes.Timestamp_us, "TIMESTAMPTZ", "timestamp"},
	column.TimestampNTZ: {&arrow.TimestampType{Unit: arrow.Microsecond}, "TIMESTAMP", "timestamp_ntz"},
}

// writeTemplate writes a Parquet file with the columns and no rows. From it an engine learns the types of a table that
// has no files yet, and of columns that are in none of them.
func writeTemplate(path string, columns []column.Member) error {
	schema, err := parquetw.NewSchema(arrowFields(columns), "none")
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if _, err := parquetw.NewFile(&file, schema).Close(); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o600)
}

func arrowFields(members []column.Member) []arrow.Field {
	fields := make([]arrow.Field, len(members))
	for i, m := range members {
		fields[i] = arrow.Field{Name: m.Name, Type: arrowType(m.Type), Nullable: true}
	}
	return fields
}

func arrowType(t column.Type) arrow.DataType {
	switch t.Kind {
	case column.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case column.List:
		return arrow.ListOf(arrowType(*t.Elem))
	case column.Map:
		return arrow.MapOf(arrow.BinaryTypes.String, arrowType(*t.Elem))
	case column.Struct:
		return arrow.StructOf(arrowFields(t.Members)...)
	}
	return flatTypes[t.Kind].arrow
}

// duckDBType spells a flat type.
func duckDBType(t column.Type) string {
	if t.Kind == column.Decimal {
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	}
	return flatTypes[t.Kind].duckDB
}

// sparkType returns a type in Spark's JSON, which the runner reads for every engine.
func sparkType(t column.Type) any {
	switch t.Kind {
	case column.Decimal:
		return t.String()
	case column.List:
		return map[string]any{"type": "array", "elementType": sparkType(*t.Elem), "containsNull": true}
	case column.Map:
		return map[string]any{"type": "map", "keyType": "string", "valueType": sparkType(*t.Elem), "valueContainsNull": true}
	case column.Struct:
		fields := make([]any, len(t.Members))
		for i, m := range t.Members {
			fields[i] = map[string]any{"name": m.Name, "type": sparkType(m.Type), "nullable": true, "metadata": struct{}{}}
		}
		return map[string]any{"type": "struct", "fields": fields}
	}
	return flatTypes[t.Kind].spark
}
