package sqlfn

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/cupel-data/cupel/runtime/impl/scalar"
	"github.com/cupel-data/cupel/runtime/record"
)

// Call runs a user's function, whose error or panic becomes the row's failure. It is not called on what is left of an
// earlier failure.
func Call[T any](e *Env, name string, function func() (T, error)) (result T) {
	if e.Failed() {
		return result
	}
	defer func() {
		if cause := recover(); cause != nil {
			e.fail(name, " panicked: ", strings.ToValidUTF8(fmt.Sprint(cause), "\uFFFD"))
		}
	}()
	value, err := function()
	if err != nil {
		e.fail(name, ": ", strings.ToValidUTF8(err.Error(), "\uFFFD"))
		return result
	}
	return value
}

// PublicDecimal converts an argument of a user's function.
func PublicDecimal(x scalar.Int128, scale int) record.Decimal {
	return record.DecimalFromParts(x.Hi, x.Lo, uint8(scale))
}

// PublicDate converts an argument of a user's function.
func PublicDate(days int32) record.Date {
	year, month, day := scalar.CivilFromDays(days)
	return record.Date{Year: year, Month: time.Month(month), Day: day}
}

// PublicTime converts an argument of a user's function.
func PublicTime(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

// AcceptString converts the result of a user's function.
func (e *Env) AcceptString(s string) string { return e.CheckUTF8(s) }

// AcceptBinary converts the result of a user's function, which may go on to reuse it.
func (e *Env) AcceptBinary(b []byte) string { return e.Arena.Keep(append(e.Arena.Room(len(b)), b...)) }

// AcceptDecimal converts the result of a user's function, and rounds it as a cast would.
func (e *Env) AcceptDecimal(d record.Decimal, precision, scale int) scalar.Int128 {
	hi, lo, from := d.Parts()
	return e.ToDecimal(Int128(hi, lo), int(from), precision, scale)
}

// AcceptDate converts the result of a user's function.
func (e *Env) AcceptDate(d record.Date) int32 {
	days, ok := civilDate(d.Year, int(d.Month), d.Day)
	if !ok && !e.Failed() {
		e.fail(fmt.Sprintf("there is no date with year %d, month %d and day %d", d.Year, d.Month, d.Day))
	}
	return days
}

// AcceptTimestamp converts the result of a user's function, and drops what is finer than a microsecond.
func (e *Env) AcceptTimestamp(t time.Time) int64 {
	if limit := int64(math.MaxInt64 / scalar.MicrosPerSecond); t.Unix() >= limit || t.Unix() < -limit {
		e.overflow("a timestamp")
	}
	return t.UnixMicro()
}

// AcceptTimestampNTZ converts the result of a user's function: what its clock shows, whatever its location.
func (e *Env) AcceptTimestampNTZ(t time.Time) int64 {
	_, offset := t.Zone()
	return e.Add(e.AcceptTimestamp(t), int64(offset)*scalar.MicrosPerSecond)
}
