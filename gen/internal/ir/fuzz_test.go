package ir

import (
	"errors"
	"go/token"
	"strings"
	"testing"

	"github.com/cupel-data/cupel/gen/internal/spec"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// Any bytes are either refused, with a place in the file for each mistake, or give models that keep the IR's promises.
func FuzzModel(f *testing.F) {
	f.Add(everything)
	for _, archive := range errorCases(f) {
		for _, file := range archive.Files {
			if file.Name != "want" {
				f.Add(string(file.Data))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		models, err := load(map[string]string{"m.yaml": text})
		mistakes, refused := errors.AsType[spec.Diagnostics](err)
		if err != nil && !refused || err == nil && len(models) == 0 {
			t.Fatalf("%d models, and %v", len(models), err)
		}
		lines := 1 + strings.Count(text, "\n") + strings.Count(text, "\r")
		for _, m := range mistakes {
			if m.Pos.File != "m.yaml" || m.Pos.Line < 1 || m.Pos.Line > lines || m.Pos.Column < 1 ||
				m.Message == "" || strings.Contains(m.Message, "\n") {
				t.Errorf("malformed mistake: %+v", m)
			}
		}
		for _, m := range models {
			checkComplete(t, m)
		}
	})
}

func checkComplete(t *testing.T, m *Model) {
	if !token.IsExported(m.GoName) || len(m.Match) == 0 && m.Stream == nil || m.Silver.Table == "" || len(m.stored()) == 0 {
		t.Errorf("incomplete model: %+v", m)
	}
	for f := range Walk(m.Fields) {
		if !token.IsIdentifier(f.GoName) || !token.IsExported(f.GoName) || f.Leaf().Kind == column.Void ||
			len(f.Fields) != len(f.Leaf().Members) {
			t.Errorf("incomplete field: %+v", f)
		}
	}
	for _, f := range m.Fields {
		if (f.Expr == nil) == (len(f.From) == 0) {
			t.Errorf("%q must be either read or derived", f.Name)
		}
	}
	predicates := m.Where
	for _, rule := range m.Rules {
		predicates = append(predicates, rule.Check)
	}
	for _, e := range predicates {
		if e == nil || !e.IsPredicate() {
			t.Errorf("not a predicate: %+v", e)
		}
	}
}
