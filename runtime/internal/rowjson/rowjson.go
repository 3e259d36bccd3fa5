// Package rowjson spells typed values as JSON: decimals as strings, times as RFC 3339, binary as base64, and the
// floats that JSON lacks as "NaN", "Infinity" and "-Infinity".
package rowjson

import (
	"encoding/base64"
	"math"
	"strconv"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/jsontext"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// AppendRow appends a model's stored fields as an object.
func AppendRow(dst []byte, fields []impl.Field, vectors []*column.Vector, row int) []byte {
	dst = append(dst, '{')
	for i := range fields {
		if !fields[i].Omit {
			dst = AppendValue(appendKey(dst, fields[i].Name), vectors[i], row)
		}
	}
	return append(dst, '}')
}

func appendKey(dst []byte, key string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(jsontext.AppendString(dst, key), ':')
}

// AppendValue appends one value.
func AppendValue(dst []byte, v *column.Vector, row int) []byte {
	if !v.Valid[row] {
		return append(dst, "null"...)
	}
	switch v.Type.Kind {
	case column.Bool, column.Int8, column.Int16, column.Int32, column.Int64:
		return AppendText(dst, v, row)
	case column.Float32:
		return appendFloat(dst, float64(v.Float32s[row]), 32)
	case column.Float64:
		return appendFloat(dst, v.Float64s[row], 64)
	case column.String:
		return jsontext.AppendString(dst, v.Strings[row])
	case column.List:
		dst = append(dst, '[')
		for i := v.Offsets[row]; i < v.Offsets[row+1]; i++ {
			if i > v.Offsets[row] {
				dst = append(dst, ',')
			}
			dst = AppendValue(dst, v.Children[0], int(i))
		}
		return append(dst, ']')
	case column.Map:
		dst = append(dst, '{')
		for i := v.Offsets[row]; i < v.Offsets[row+1]; i++ {
			dst = AppendValue(appendKey(dst, v.Children[0].Strings[i]), v.Children[1], int(i))
		}
		return append(dst, '}')
	case column.Struct:
		dst = append(dst, '{')
		for i, member := range v.Type.Members {
			dst = AppendValue(appendKey(dst, member.Name), v.Children[i], row)
		}
		return append(dst, '}')
	default:
		return append(AppendText(append(dst, '"'), v, row), '"')
	}
}

func appendFloat(dst []byte, v float64, bits int) []byte {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return append(scalar.AppendFloat(append(dst, '"'), v, bits), '"')
	}
	return scalar.AppendFloat(dst, v, bits)
}

// AppendText appends a flat value that is not null, without quotes or escapes.
func AppendText(dst []byte, v *column.Vector, row int) []byte {
	switch v.Type.Kind {
	case column.Bool:
		return strconv.AppendBool(dst, v.Bools[row])
	case column.Int8, column.Int16, column.Int32:
		return strconv.AppendInt(dst, int64(v.Int32s[row]), 10)
	case column.Int64:
		return strconv.AppendInt(dst, v.Int64s[row], 10)
	case column.Float32:
		return scalar.AppendFloat(dst, float64(v.Float32s[row]), 32)
	case column.Float64:
		return scalar.AppendFloat(dst, v.Float64s[row], 64)
	case column.Decimal:
		return scalar.AppendDecimal(dst, v.Decimals[row], v.Type.Scale)
	case column.Date:
		return scalar.AppendDate(dst, v.Int32s[row])
	case column.Timestamp:
		return scalar.AppendTimestamp(dst, v.Int64s[row])
	case column.TimestampNTZ:
		return scalar.AppendTimestampNTZ(dst, v.Int64s[row])
	case column.Binary:
		return base64.StdEncoding.AppendEncode(dst, column.Lend(v.Strings[row]))
	default:
		return append(dst, v.Strings[row]...)
	}
}
