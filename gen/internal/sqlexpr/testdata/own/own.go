// Package own stands for a user's Go functions.
package own

import (
	"errors"
	"time"

	"github.com/cupel-data/cupel/runtime/record"
)

// Twice refuses a negative number, and panics at 3.
func Twice(x int64) (int64, error) {
	if x == 3 {
		panic("three")
	} else if x < 0 {
		return 0, errors.New("negative")
	}
	return 2 * x, nil
}

func Garbled() (string, error) { return "\xff", nil }

func NoSuchDay() (record.Date, error) { return record.Date{Year: 2023, Month: 2, Day: 29}, nil }

func same[T any](x T) (T, error) { return x, nil }

var (
	Bool      = same[bool]
	Int8      = same[int8]
	Int16     = same[int16]
	Int32     = same[int32]
	Int64     = same[int64]
	Float32   = same[float32]
	Float64   = same[float64]
	Decimal   = same[record.Decimal]
	String    = same[string]
	Binary    = same[[]byte]
	Date      = same[record.Date]
	Timestamp = same[time.Time]
)
