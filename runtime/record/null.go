package record

import (
	"encoding/json"
	"fmt"
)

// Null is a value that may be null. Its zero value is null.
type Null[T any] struct {
	Value T
	Valid bool
}

// Some returns v as a Null that is not null.
func Some[T any](v T) Null[T] { return Null[T]{Value: v, Valid: true} }

// Or returns the value, or fallback for a null.
func (n Null[T]) Or(fallback T) T {
	if n.Valid {
		return n.Value
	}
	return fallback
}

// String formats the value, or returns "null".
func (n Null[T]) String() string {
	if !n.Valid {
		return "null"
	}
	return fmt.Sprint(n.Value)
}

// MarshalJSON writes the value, or null.
func (n Null[T]) MarshalJSON() ([]byte, error) {
	if !n.Valid {
		return []byte("null"), nil
	}
	return json.Marshal(n.Value)
}

// UnmarshalJSON reads a value, or null.
func (n *Null[T]) UnmarshalJSON(text []byte) error {
	*n = Null[T]{}
	if string(text) == "null" {
		return nil
	}
	if err := json.Unmarshal(text, &n.Value); err != nil {
		return err
	}
	n.Valid = true
	return nil
}
