package scalar

// Lengths of time. Dates count days, and timestamps microseconds, from 1970 in the proleptic Gregorian calendar.
const (
	MicrosPerSecond = 1_000_000
	SecondsPerDay   = 86_400
	MicrosPerDay    = SecondsPerDay * MicrosPerSecond
)

const (
	// The calendar repeats itself, weekdays included, every era of 400 years.
	yearsPerEra = 400
	daysPerEra  = 146_097
	// Years are counted from March, so that a leap day comes last, and from so long ago that all arithmetic on an
	// int32 of days is unsigned.
	erasBeforeYear0 = 20_000
	daysBefore1970  = erasBeforeYear0*daysPerEra + 719_468
)

// DaysFromCivil returns the number of a date, whose month is from 1 to 12. A day outside the month runs on into its
// neighbours.
func DaysFromCivil(year, month, day int) int32 {
	early := (month - 3) >> 31 // -1 in January and February
	y := uint64(year + early + erasBeforeYear0*yearsPerEra)
	m := uint64(month + early&12)
	return int32(y*1461/4 - y/100 + y/400 + (979*m-2919)/32 + uint64(day) - 1 - daysBefore1970)
}

// CivilFromDays returns the date that has the given number.
func CivilFromDays(days int32) (year, month, day int) {
	quarters := 4*uint64(int64(days)+daysBefore1970) + 3
	century := quarters / daysPerEra
	quarters = quarters%daysPerEra | 3
	dayOfYear := quarters % 1461 / 4
	m := (5*dayOfYear + 461) / 153
	year = int(100*century+quarters/1461) - erasBeforeYear0*yearsPerEra
	month, day = int(m), int(dayOfYear-(979*m-2919)/32)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// isLeapYear reports whether February has 29 days.
func isLeapYear(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

// DaysInMonth returns the length of a month from 1 to 12.
func DaysInMonth(year, month int) int {
	if month == 2 && isLeapYear(year) {
		return 29
	}
	return int(monthLengths[month])
}

var monthLengths = [16]uint8{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// Weekday returns 0 for a Sunday, up to 6 for a Saturday.
func Weekday(days int32) int { return int((int64(days)%7 + 11) % 7) }

// SplitMicros returns a timestamp's date, and the microseconds since that midnight.
func SplitMicros(micros int64) (days int32, sinceMidnight int64) {
	d, rest := micros/MicrosPerDay, micros%MicrosPerDay
	if rest < 0 {
		return int32(d - 1), rest + MicrosPerDay
	}
	return int32(d), rest
}
