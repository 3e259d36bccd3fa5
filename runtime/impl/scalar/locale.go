package scalar

// Locale is how one file spells numbers and dates. The zero value is a decimal point, no thousands mark, and dates
// whose day/month order cannot be mistaken.
type Locale struct {
	DecimalComma bool
	Thousands    rune // 0 when digits are not grouped
	DateOrder    DateOrder
}

// DateOrder settles a date such as 04/05/2024 in a field that declares no format.
type DateOrder uint8

// The date orders.
const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
)
