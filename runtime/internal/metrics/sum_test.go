package metrics

import (
	"encoding/json"
	"testing"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

func TestBoundsMergeByValueNotBySpelling(t *testing.T) {
	for kind, ascending := range map[column.Kind][]string{
		column.Bool:      {`false`, `true`},
		column.Int64:     {`-10`, `-9`, `0`, `9`, `9007199254740992`, `9007199254740993`},
		column.Float64:   {`"-Infinity"`, `-1e+21`, `-0.5`, `1e-7`, `2`, `10`, `"Infinity"`},
		column.Decimal:   {`"-10.00"`, `"-0.05"`, `"0.00"`, `"9.99"`, `"10.00"`},
		column.String:    {`""`, `"\n"`, `" "`, `"\""`, `"10"`, `"9"`, `"é"`},
		column.Date:      {`"0001-01-01"`, `"2024-02-29"`, `"+10000-01-01"`},
		column.Timestamp: {`"2024-01-01T00:00:00Z"`, `"2024-01-01T00:00:00.25Z"`, `"2024-01-01T00:00:00.5Z"`, `"2024-01-01T00:00:01Z"`},
	} {
		for i, a := range ascending {
			for j, b := range ascending {
				one := func(value string) Field {
					return Field{Nulls: 1, Min: json.RawMessage(value), Max: json.RawMessage(value)}
				}
				got := Field{}.Merge(kind, one(a)).Merge(kind, Field{}).Merge(kind, one(b))
				if string(got.Min) != ascending[min(i, j)] || string(got.Max) != ascending[max(i, j)] || got.Nulls != 2 {
					t.Errorf("%s: %s and %s give %s to %s with %d nulls", kind, a, b, got.Min, got.Max, got.Nulls)
				}
			}
		}
	}
}
