package revisiontest

import (
	"errors"
	"testing"

	r1 "github.com/cupel-data/cupel/internal/revisiontest/r1/generated"
	"github.com/cupel-data/cupel/runtime/record"
)

// The generated tests load files. This one goes through the struct.
func TestStructOfRevision1(t *testing.T) {
	var r r1.Everything
	raw := record.FromJSON([]byte(`{"id": 1, "tiny": 10, "word": "X", "lines": [{"sku": "s"}, {"sku": "t", "count": 2}]}`))
	if err := errors.Join(r.FromRawRecord(raw.WithOrigin("a", map[string]string{"region": "north"})), r.Validate()); err != nil {
		t.Fatal(err)
	}
	if r.Tiny.Valid || r.Plain.Value != "a b" || r.Lines[0].Value.Count.Value != 1 || r.Total.Value.String() != "3.00" {
		t.Errorf("got %+v", r)
	}
	r.ID = 0
	if violations, _ := errors.AsType[record.Violations](r.Validate()); len(violations) != 1 || violations[0].Rule != "id.min" {
		t.Errorf("got %v, want id.min", violations)
	}
}
