package endtoend

import (
	"bytes"
	"math"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
)

// checkTyped loads rows as Parquet. Each of the rows that should load is given as the value of one field, in JSON.
func checkTyped[T any](t *testing.T, rows []T, field string, values []string, rejected []int64, options ...parquetgo.WriterOption) {
	t.Helper()
	var file bytes.Buffer
	must(0, parquetgo.Write(&file, rows, options...))
	want := expectation{Rejected: rejected}
	for _, text := range values {
		var value any
		decode(t, text, &value)
		r := row{"wide": nil, "narrow": nil, "several": nil, "local": nil, "plain": nil}
		r[field] = value
		want.Rows = append(want.Rows, r)
	}
	want.check(t, "typed", save(t, "in.parquet", file.Bytes()))
}

func TestAFloatFieldNeverRoundsATypedValue(t *testing.T) {
	type integer struct {
		V int64 `parquet:"wide"`
	}
	checkTyped(t, []integer{{1<<53 + 1}, {1<<53 + 2}, {-7}, {math.MaxInt64}, {1e18 + 1}}, "wide", []string{"9007199254740994", "-7"}, []int64{1, 4, 5})

	type decimal struct {
		V int64 `parquet:"wide,decimal(17:18)"`
	}
	checkTyped(t, []decimal{{1e16}, {333333333333333333}}, "wide", []string{"0.1"}, []int64{2})

	type double struct {
		V float64 `parquet:"narrow"`
	}
	checkTyped(t, []double{{1<<24 + 1}, {1e300}, {0.1}, {float64(float32(0.1))}, {55.123456789}, {1e-60}, {math.NaN()}, {1 << 24}},
		"narrow", []string{"0.1", "0.1", `"NaN"`, "16777216"}, []int64{1, 2, 5, 6})

	type list struct {
		V []float64 `parquet:"several,list"`
	}
	checkTyped(t, []list{{[]float64{0.5, 0.1}}, {[]float64{0.5, math.Pi}}}, "several", []string{"[0.5,0.1]"}, []int64{2})
}

func TestSparksINT96IsAnInstant(t *testing.T) {
	const julianDayOf1970 = 2_440_588
	midnight := deprecated.Int96{0, 0, julianDayOf1970}
	spark := parquetgo.KeyValueMetadata("org.apache.spark.sql.parquet.row.metadata", "{}")
	type local struct {
		V deprecated.Int96 `parquet:"local"`
	}
	checkTyped(t, []local{{midnight}}, "local", []string{`"1970-01-01T00:00:00Z"`}, nil, spark)
	checkTyped(t, []local{{midnight}}, "local", []string{`"1969-12-31T23:00:00Z"`}, nil)

	type plain struct {
		V deprecated.Int96 `parquet:"plain"`
	}
	checkTyped(t, []plain{{midnight}}, "plain", []string{`"1970-01-01T00:00:00"`}, nil, spark)
}
