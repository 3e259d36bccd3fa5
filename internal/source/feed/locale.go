package feed

import (
	"unicode/utf8"

	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// The values of Layout.DateOrder.
const (
	dayFirst   = "day_first"
	monthFirst = "month_first"
)

// Locale returns how the file spells numbers and dates.
func (l *Layout) Locale() scalar.Locale {
	locale := scalar.Locale{DecimalComma: l.Decimal == ","}
	if l.Thousands != "" && l.Thousands != "none" {
		locale.Thousands, _ = utf8.DecodeRuneInString(l.Thousands)
	}
	switch l.DateOrder {
	case dayFirst:
		locale.DateOrder = scalar.DayFirst
	case monthFirst:
		locale.DateOrder = scalar.MonthFirst
	}
	return locale
}

// SetLocale records how the file spells numbers and dates.
func (l *Layout) SetLocale(locale scalar.Locale) {
	l.Decimal, l.Thousands, l.DateOrder = ".", "", ""
	if locale.DecimalComma {
		l.Decimal = ","
	}
	if locale.Thousands != 0 {
		l.Thousands = string(locale.Thousands)
	}
	switch locale.DateOrder {
	case scalar.DayFirst:
		l.DateOrder = dayFirst
	case scalar.MonthFirst:
		l.DateOrder = monthFirst
	}
}
