package rejected

import (
	"encoding/csv"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCSVHoldsNoFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1":               "'=1+1",
		"-5":                 "'-5",
		" \u200b@SUM(A1)":    "' \u200b@SUM(A1)",
		"＝1":                 "'＝1",
		"\t=1":               `\t=1`,
		"a\n=1\x1b[2J\xff":   `a\n=1\x1b[2J\xff`,
		`1;-2,5;"=A1";+B2,"`: `1;-2,5;'"=A1";'+B2,"`,
		"a=b, c":             "a=b, c",
	} {
		record := Record{SourceFile: text, Row: 7, Raw: text, Errors: []Violation{{"r", text, &text, text}, {Rule: "s"}}}
		got, err := csv.NewReader(strings.NewReader(string(AppendCSV([]byte(CSVHeader), record)))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		lines := [][]string{{want, "7", "r", want, want, want, want}, {want, "7", "s", "", "", "", want}}
		if diff := cmp.Diff(lines, got[1:]); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestTallyCountsRecordsOnceAndBoundsItsCauses(t *testing.T) {
	tally := Tally{Examples: 2}
	for row := range int64(2 * mostCauses) {
		tally.Add(Record{Row: row, Errors: []Violation{
			{Rule: "tags.enum", Value: new(strconv.FormatInt(row, 10))}, {Rule: "tags.enum", Value: new("common")},
		}})
	}
	tally.Add(Record{Row: 9, Errors: []Violation{{Rule: "id.required", Message: "is missing"}}})
	groups := tally.Groups()
	if len(groups) != 2 || groups[0].Records != 2*mostCauses || groups[1].Records != 1 || tally.Records != 2*mostCauses+1 {
		t.Fatalf("got %d groups of %d records", len(groups), tally.Records)
	}
	g := groups[0]
	if diff := cmp.Diff(&Cause{Value: new("common"), Count: 2 * mostCauses}, g.Causes[0]); diff != "" {
		t.Error(diff)
	}
	if len(g.Causes) != mostCauses || !g.Overflowed() || len(g.Examples) != 2 {
		t.Errorf("kept %d causes and %d examples", len(g.Causes), len(g.Examples))
	}
}

func TestFilterTakesAFieldForItsMembers(t *testing.T) {
	record, chosen := Filter{Fields: []string{"ship"}}.Apply(Record{Errors: []Violation{{Field: "ship.name"}, {Field: "shipper"}}})
	if !chosen || len(record.Errors) != 1 || record.Errors[0].Field != "ship.name" {
		t.Errorf("got %v, %v", record, chosen)
	}
}
