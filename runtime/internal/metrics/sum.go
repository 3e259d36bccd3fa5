package metrics

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/cupel-data/cupel/internal/impl/jsontext"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/internal/rowjson"
)

// UniqueRule is the id under which repeated keys are counted.
const UniqueRule = "unique"

// longestText is the number of characters kept of a string's bounds.
const longestText = 100

// Sum adds up the metrics of one model's chunks. With no parts it returns zeroes.
func Sum(model *impl.Model, parts ...Metrics) Metrics {
	total := Metrics{Rules: map[string]int64{}, Fields: map[string]Field{}}
	for _, part := range parts {
		total.Read += part.Read
		total.Loaded += part.Loaded
		total.Rejected += part.Rejected
		total.Dropped += part.Dropped
		total.Filtered += part.Filtered
		total.OutputBytes += part.OutputBytes
		for id, count := range part.Rules {
			total.Rules[id] += count
		}
	}
	for _, field := range model.Fields {
		if field.Omit {
			continue
		}
		var sum Field
		for _, part := range parts {
			sum = sum.Merge(field.Type.Kind, part.Fields[field.Name])
		}
		total.Fields[field.Name] = sum
	}
	return total
}

// Between returns the profile of a field whose least and greatest values are two rows of v.
func Between(v *column.Vector, low, high int) Field {
	bound := func(row int) json.RawMessage {
		if v.Type.Kind != column.String {
			return rowjson.AppendValue(nil, v, row)
		}
		text, characters := v.Strings[row], 0
		for i := range text {
			if characters++; characters > longestText {
				text = text[:i]
				break
			}
		}
		return jsontext.AppendString(nil, text)
	}
	if v.Type.Kind == column.Binary {
		return Field{}
	}
	return Field{Min: bound(low), Max: bound(high)}
}

// Merge returns the profile of the rows of both.
func (f Field) Merge(kind column.Kind, other Field) Field {
	f.Nulls += other.Nulls
	if other.Min != nil && (f.Min == nil || compare(kind, other.Min, f.Min) < 0) {
		f.Min = other.Min
	}
	if other.Max != nil && (f.Max == nil || compare(kind, other.Max, f.Max) > 0) {
		f.Max = other.Max
	}
	return f
}

// compare orders two values as rowjson spells them.
func compare(kind column.Kind, a, b json.RawMessage) int {
	if bytes.Equal(a, b) {
		return 0
	}
	x, y := Text(a), Text(b)
	switch {
	case kind.IsFloat():
		p, _ := strconv.ParseFloat(x, 64)
		q, _ := strconv.ParseFloat(y, 64)
		return cmp.Or(cmp.Compare(p, q), strings.Compare(x, y)) // -0 before 0
	case kind.IsNumeric():
		return compareDigits(x, y)
	case kind.IsTemporal():
		xYear, xRest := cutYear(x)
		yYear, yRest := cutYear(y)
		return cmp.Or(cmp.Compare(xYear, yYear), strings.Compare(xRest, yRest))
	default:
		return strings.Compare(x, y)
	}
}

// Text returns a Min or Max without its quotes.
func Text(value json.RawMessage) string {
	var text string
	if len(value) == 0 || value[0] != '"' || json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// compareDigits orders integers, or decimals of one scale.
func compareDigits(x, y string) int {
	xNegative, yNegative := strings.HasPrefix(x, "-"), strings.HasPrefix(y, "-")
	switch {
	case xNegative && yNegative:
		return compareDigits(y[1:], x[1:])
	case xNegative:
		return -1
	case yNegative:
		return 1
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
}

// cutYear splits a date or time into its year, which may have a sign or a fifth digit, and a rest that sorts as text.
func cutYear(text string) (int, string) {
	end := 1 + strings.IndexByte(text[min(1, len(text)):], '-')
	year, _ := strconv.Atoi(text[:end])
	return year, strings.TrimSuffix(text[end:], "Z")
}
