package sqlfn

import (
	"math"

	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

const (
	microsPerMinute = 60 * scalar.MicrosPerSecond
	microsPerHour   = 60 * microsPerMinute
	// lastYear is the last that 32 bits of days reach, in part.
	lastYear = 5_881_580
)

// civilDate returns the number of a date, if it exists and has one.
func civilDate(year, month, day int) (days int32, ok bool) {
	if month < 1 || month > 12 || day < 1 || day > scalar.DaysInMonth(year, month) || year > lastYear || year < -lastYear {
		return 0, false
	}
	days = scalar.DaysFromCivil(year, month, day)
	return days, (days < 0) == (year < 1970)
}

// joinMicros is the inverse of scalar.SplitMicros, and reports whether the result fits.
func joinMicros(days int32, sinceMidnight int64) (int64, bool) {
	exact := scalar.Int128From(int64(days)).Mul(scalar.Int128From(scalar.MicrosPerDay))
	return exact.Add(scalar.Int128From(sinceMidnight)).Int64()
}

func (e *Env) timestamp(days int32, sinceMidnight int64) int64 {
	micros, ok := joinMicros(days, sinceMidnight)
	if !ok {
		e.overflow("a timestamp")
	}
	return micros
}

// DateToTimestamp returns a date's midnight.
func (e *Env) DateToTimestamp(days int32) int64 {
	if days > math.MaxInt64/scalar.MicrosPerDay || days < math.MinInt64/scalar.MicrosPerDay {
		e.overflow("a timestamp")
	}
	return int64(days) * scalar.MicrosPerDay
}

// ToDate returns a timestamp's date.
func ToDate(micros int64) int32 { return int32(floorDiv(micros, scalar.MicrosPerDay)) }

// UnixSeconds returns the whole seconds since 1970, rounding down.
func UnixSeconds(micros int64) int64 { return floorDiv(micros, scalar.MicrosPerSecond) }

// IntToTimestamp casts seconds since 1970.
func (e *Env) IntToTimestamp(seconds int64) int64 {
	micros, ok := multiply(seconds, scalar.MicrosPerSecond)
	if !ok {
		e.overflow("a timestamp")
	}
	return micros
}

// FloatToTimestamp casts seconds since 1970.
func (e *Env) FloatToTimestamp(seconds float64) int64 {
	return e.FloatToInt(seconds * scalar.MicrosPerSecond)
}

// DecimalToTimestamp casts seconds since 1970.
func (e *Env) DecimalToTimestamp(seconds scalar.Int128, scale int) int64 {
	wide, fitsWide := scaleUp(truncate(seconds, max(scale-6, 0)), max(6-scale, 0))
	micros, fits := wide.Int64()
	if !fitsWide || !fits {
		e.overflow("a timestamp")
	}
	return micros
}

// ToDays narrows a sum or a difference of dates and days.
func (e *Env) ToDays(days int64) int32 {
	if days != int64(int32(days)) && !e.Failed() {
		e.failure = "overflow: the result does not fit in 32 bits of days" // a call to fail would prevent inlining
	}
	return int32(days)
}

// Year is year(date).
func Year(days int32) int32 {
	year, _, _ := scalar.CivilFromDays(days)
	return int32(year)
}

// Quarter is quarter(date).
func Quarter(days int32) int32 { return (Month(days) + 2) / 3 }

// Month is month(date).
func Month(days int32) int32 {
	_, month, _ := scalar.CivilFromDays(days)
	return int32(month)
}

// Day is day(date).
func Day(days int32) int32 {
	_, _, day := scalar.CivilFromDays(days)
	return int32(day)
}

// DayOfWeek is dayofweek(date).
func DayOfWeek(days int32) int32 { return int32(scalar.Weekday(days)) + 1 }

// DayOfYear is dayofyear(date).
func DayOfYear(days int32) int32 { return days - scalar.DaysFromCivil(int(Year(days)), 1, 1) + 1 }

// Hour is hour(timestamp).
func Hour(micros int64) int32 { return int32(floorMod(micros, scalar.MicrosPerDay) / microsPerHour) }

// Minute is minute(timestamp).
func Minute(micros int64) int32 { return int32(floorMod(micros, microsPerHour) / microsPerMinute) }

// Second is second(timestamp).
func Second(micros int64) int32 {
	return int32(floorMod(micros, microsPerMinute) / scalar.MicrosPerSecond)
}

// LastDay is last_day(date).
func LastDay(days int32) int32 {
	year, month, day := scalar.CivilFromDays(days)
	return days + int32(scalar.DaysInMonth(year, month)-day)
}

// AddMonths is add_months(date, months).
func (e *Env) AddMonths(days, months int32) int32 {
	year, month, day := scalar.CivilFromDays(days)
	total := int64(year)*12 + int64(month-1) + int64(months)
	year, month = int(floorDiv(total, 12)), int(floorMod(total, 12))+1
	days, ok := civilDate(year, month, min(day, scalar.DaysInMonth(year, month)))
	if !ok {
		e.overflow("a date")
	}
	return days
}

// AddMonthsToTimestamp is timestamp + INTERVAL months MONTH.
func (e *Env) AddMonthsToTimestamp(micros int64, months int32) int64 {
	days, sinceMidnight := scalar.SplitMicros(micros)
	return e.timestamp(e.AddMonths(days, months), sinceMidnight)
}

// TruncateToSpan is date_trunc for a unit of a fixed number of microseconds.
func (e *Env) TruncateToSpan(micros, span int64) int64 {
	return e.Subtract(micros, floorMod(micros, span))
}

// TruncateToWeek is date_trunc for weeks, which start on Monday.
func (e *Env) TruncateToWeek(micros int64) int64 {
	days := ToDate(micros)
	return e.DateToTimestamp(days - int32(scalar.Weekday(days)+6)%7)
}

// TruncateToMonths is date_trunc for a month, a quarter or a year.
func (e *Env) TruncateToMonths(micros, months int64) int64 {
	year, month, _ := scalar.CivilFromDays(ToDate(micros))
	return e.DateToTimestamp(scalar.DaysFromCivil(year, month-(month-1)%int(months), 1))
}
