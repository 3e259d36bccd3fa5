package rejected

import (
	"slices"
	"strings"
)

// Filter chooses records and their violations. The zero Filter chooses all.
type Filter struct {
	// Rules and Fields, where not empty, each list what a violation may have. A field stands for its members too.
	Rules, Fields []string
	// Contains is text that the raw record must hold.
	Contains string
}

// Apply returns the record with only the chosen violations, and whether it is chosen at all.
func (f Filter) Apply(record Record) (Record, bool) {
	record.Errors = slices.DeleteFunc(record.Errors, func(v Violation) bool {
		holds := func(field string) bool { return v.Field == field || strings.HasPrefix(v.Field, field+".") }
		return len(f.Rules) > 0 && !slices.Contains(f.Rules, v.Rule) || len(f.Fields) > 0 && !slices.ContainsFunc(f.Fields, holds)
	})
	return record, len(record.Errors) > 0 && strings.Contains(record.Raw, f.Contains)
}
