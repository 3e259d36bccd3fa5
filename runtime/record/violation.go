package record

import (
	"errors"
	"fmt"
	"strings"
)

// ErrFiltered is returned for a record that the model's `where` leaves out.
var ErrFiltered = errors.New("the record does not pass the model's where")

// Violation is one rule that a record broke.
type Violation struct {
	// Rule is the rule's name, or <field>.parse, <field>.min and so on, or record.malformed.
	Rule string `json:"rule"`
	// Field is the field at fault, dotted when nested. It is empty for a rule on the whole record.
	Field string `json:"field"`
	// Value is the offending text, where there is one.
	Value   Null[string] `json:"value"`
	Message string       `json:"message"`
	// OnFail is the rule's action: nullify, warn, drop, quarantine or fail.
	OnFail string `json:"on_fail"`
}

func (v Violation) Error() string {
	if v.Value.Valid {
		return fmt.Sprintf("%s: %s (found %q)", v.Rule, v.Message, v.Value.Value)
	}
	return v.Rule + ": " + v.Message
}

// Violations is the error for a record that would not be loaded. It lists everything wrong with the record, warnings
// included. errors.As finds the list, or its first Violation.
type Violations []Violation

func (vs Violations) Error() string {
	messages := make([]string, len(vs))
	for i, v := range vs {
		messages[i] = v.Error()
	}
	return strings.Join(messages, "; ")
}

// Unwrap returns each violation.
func (vs Violations) Unwrap() []error {
	errs := make([]error, len(vs))
	for i, v := range vs {
		errs[i] = v
	}
	return errs
}
