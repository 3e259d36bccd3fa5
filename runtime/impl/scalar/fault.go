package scalar

// Fault says why a text is not a value. It is a number rather than an error so that refusing costs nothing.
type Fault uint8

// The faults.
const (
	OK Fault = iota

	NotBool

	NotNumber
	OtherDecimalMark
	OtherThousandsMark
	DoubtfulMark
	BadGrouping
	NotWhole
	RoundedExponent
	TooManyDecimals
	OutOfRange

	NotTime
	NotInFormat
	BareNumber
	NoSuchDate
	NoSuchTime
	WrongWeekday
	DoubtfulOrder
	OtherOrder
	TooPrecise
	NotMidnight
	UnwantedOffset
	SkippedTime
	RepeatedTime
	EpochOutOfRange

	// Faults is the number of faults, OK included.
	Faults
)

// String names the cause, and the model's key that would settle it. It does not repeat the value.
func (f Fault) String() string { return faultMessages[f] }

var faultMessages = [Faults]string{
	OK:      "ok",
	NotBool: "not a boolean (true/false, t/f, yes/no, y/n or 1/0); recode it with `mapping`, or list it under `nulls`",

	NotNumber: "not a number; if it stands for no value, list it under `nulls`",
	OtherDecimalMark: "has a point or comma that is not this file's decimal mark; " +
		"set `source.decimal`, or `source.thousands` if it groups digits",
	OtherThousandsMark: "has digits grouped by a mark that is not this file's; set `source.thousands`",
	DoubtfulMark:       "the point could be a decimal or a thousands mark; set `source.decimal`",
	BadGrouping: "the thousands mark does not group the digits in threes; " +
		"check `source.thousands` and `source.decimal`",
	NotWhole: "not a whole number; use a decimal or float `type` to keep the fraction",
	RoundedExponent: "the exponent stands for digits that are not written, as when a spreadsheet rounds a long number; " +
		"export every digit, or use a float `type`",
	TooManyDecimals: "has more decimal places than the type keeps, and is never rounded; use a `type` with a larger scale",
	OutOfRange:      "out of the type's range; use a wider `type`",

	NotTime:     "not a date or time in a known spelling; declare its `format`, or list it under `nulls`",
	NotInFormat: "matches neither the field's `format` nor ISO 8601; add a format to the list, or list it under `nulls`",
	BareNumber: "a bare number is not a date or time; " +
		"declare its `format`, such as epoch_s, epoch_ms, epoch_us or a pattern of digits",
	NoSuchDate:     "no such date in the calendar; check the order of day and month in `format`, or list it under `nulls`",
	NoSuchTime:     "no such time of day; check the `format`, or list it under `nulls`",
	WrongWeekday:   "the date does not fall on that weekday; check the `format`",
	DoubtfulOrder:  "the order of day, month and year has more than one reading; declare the `format`",
	OtherOrder:     "day and month are not in the order of this file's other dates; declare the `format`",
	TooPrecise:     "has digits finer than a microsecond, which would be lost; read it as a string and cut it with `expr`",
	NotMidnight:    "has a time of day, which a date would lose; use the `type` timestamp, and to_date in an `expr`",
	UnwantedOffset: "has a zone or an offset, which this type would lose; use the `type` timestamp",
	SkippedTime:    "this local time does not exist, since the clocks were put forward; check the `timezone`",
	RepeatedTime: "this local time occurs twice, since the clocks were put back; " +
		"set `ambiguous` to earliest or latest",
	EpochOutOfRange: "outside the years 1 to 9999; check the unit in `format`: epoch_s, epoch_ms or epoch_us",
}
