package record_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cupel-data/cupel/runtime/record"
)

func TestDecimalAgreesWithBigRat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var previous record.Decimal
	for range 2000 {
		digits := make([]byte, 1+random.IntN(38))
		for i := range digits {
			digits[i] = byte('0' + random.IntN(10))
		}
		point := random.IntN(len(digits) + 1)
		text := fmt.Sprintf("%s%s.%s", []string{"", "-", "+"}[random.IntN(3)], digits[:point], digits[point:])
		want, _ := new(big.Rat).SetString(text)
		d, err := record.ParseDecimal(text)
		if err != nil || d.String() != want.FloatString(len(digits)-point) || record.DecimalFromParts(d.Parts()) != d {
			t.Fatalf("%s: got %s, %v", text, d, err)
		}
		before, _ := new(big.Rat).SetString(previous.String())
		if d.Compare(previous) != want.Cmp(before) {
			t.Fatalf("%s and %s are compared wrongly", d, previous)
		}
		previous = d
	}
}

func TestParseDecimal(t *testing.T) {
	nines := strings.Repeat("9", 38)
	for text, want := range map[string]string{
		"1.25e3": "1250", "125E-4": "0.0125", "-0.00": "0.00", "0e999": "0", nines + ".000": nines, "-." + nines: "-0." + nines,
		nines + "9": "", "1e38": "", "1e-39": "", "": "", ".": "", "-+1": "", "1e": "", "1.2.3": "", "NaN": "", "1_0": "", " 1": "",
	} {
		if d, err := record.ParseDecimal(text); (err != nil) != (want == "") || err == nil && d.String() != want {
			t.Errorf("%q: got %s, %v; want %q", text, d, err, want)
		}
	}
	if a, b := record.DecimalFromParts(0, 15, 1), record.DecimalFromParts(0, 150, 2); !a.Equal(b) || a.Equal(record.Decimal{}) {
		t.Error("Equal does not go by value")
	}
}

func TestJSON(t *testing.T) {
	var got struct {
		Price, Tax record.Null[record.Decimal]
		Day        record.Date
		Note       record.Null[string]
	}
	got.Note = record.Some("stale")
	in := `{"Price": 12345678901234567890.10, "Tax": "-0.5", "Day": "0987-06-05", "Note": null}`
	if err := json.Unmarshal([]byte(in), &got); err != nil {
		t.Fatal(err)
	}
	out, err := json.Marshal(got)
	if want := `{"Price":"12345678901234567890.10","Tax":"-0.5","Day":"0987-06-05","Note":null}`; err != nil || string(out) != want {
		t.Errorf("got %s, %v", out, err)
	}
	if got.Note.Or("none") != "none" || json.Unmarshal([]byte(`{"Day": "2023-02-29"}`), &got) == nil {
		t.Error("a null kept its value, or a day that does not exist was read")
	}
}

func TestDateOfKeepsTheLocalDay(t *testing.T) {
	d := record.DateOf(time.Date(2024, 3, 1, 0, 30, 0, 0, time.FixedZone("", 3600)))
	if d.String() != "2024-03-01" || d.Compare(record.DateOf(d.Time().Add(-1))) != 1 {
		t.Errorf("got %s", d)
	}
}

func TestFromMapOrdersItsColumns(t *testing.T) {
	header, values := record.FromMap(map[string]string{"b": "2", "c": "3", "a": "1"}).Row()
	if !slices.Equal(header, []string{"a", "b", "c"}) || !slices.Equal(values, []string{"1", "2", "3"}) {
		t.Errorf("got %q and %q", header, values)
	}
}

func ExampleViolations() {
	err := fmt.Errorf("row 7: %w", record.Violations{
		{Rule: "mmsi.min", Field: "mmsi", Value: record.Some("12"), Message: "must be at least 200000000"},
		{Rule: "latitude.required", Field: "latitude", Message: "must have a value"},
	})
	if violations, ok := errors.AsType[record.Violations](err); ok {
		for _, v := range violations {
			fmt.Println(v)
		}
	}
	// Output:
	// mmsi.min: must be at least 200000000 (found "12")
	// latitude.required: must have a value
}
