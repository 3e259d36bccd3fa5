package sqlfn

import (
	"errors"
	"strings"
	"time"

	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// width returns how many digits a numeric item takes, and zeros for any other.
func (item layoutItem) width() (least, most int) {
	const unbounded = 19
	switch {
	case item.letter == 'S':
		return 1, item.count
	case item.letter == 0, item.isMonthName(), strings.IndexByte("yMLdDHkKhms", item.letter) < 0:
		return 0, 0
	case item.letter == 'D' && item.count > 1:
		return item.count, 3
	case item.count == 2:
		return 2, 2
	}
	return item.count, unbounded
}

// reserveDigits lets yyyyMMdd be read: as in Java, the first of adjacent numbers leaves digits for the rest.
func (l *Layout) reserveDigits() error {
	first := -1
	for i, item := range l.items {
		least, most := item.width()
		switch {
		case most == 0:
			first = -1
		case first >= 0 && least == most && item.letter != 'S':
			l.items[first].reserve += most
		case first >= 0 && item.letter != 'S' && l.items[first].varies():
			return errors.New("the pattern has two numbers of varying width side by side; use MM, dd and their like")
		case item.letter == 'S':
			first = -1
		default:
			first = i
		}
	}
	return nil
}

func (item layoutItem) varies() bool {
	least, most := item.width()
	return least != most && item.letter != 'y'
}

// reading holds what has been parsed, by letter.
type reading struct {
	values ['z' - 'A' + 1]int32
	seen   uint64
}

func (r *reading) has(letter byte) bool { return r.seen&(1<<(letter-'A')) != 0 }

func (r *reading) get(letter byte, otherwise int) int {
	if r.has(letter) {
		return int(r.values[letter-'A'])
	}
	return otherwise
}

// set reports whether the value agrees with any earlier one.
func (r *reading) set(letter byte, value int) bool {
	agrees := r.get(letter, value) == value
	r.values[letter-'A'], r.seen = int32(value), r.seen|1<<(letter-'A')
	return agrees
}

// ParseTimestamp is to_timestamp with a pattern.
func (e *Env) ParseTimestamp(s string, l *Layout) int64 {
	local, offset := e.parse(s, l)
	return e.Subtract(local, offset)
}

// ParseTimestampNTZ is to_timestamp_ntz with a pattern. It ignores an offset.
func (e *Env) ParseTimestampNTZ(s string, l *Layout) int64 {
	local, _ := e.parse(s, l)
	return local
}

func (e *Env) parse(s string, l *Layout) (local, offset int64) {
	var r reading
	if rest, ok := l.read(s, 0, len(l.items), &r); ok && rest == "" {
		days, isDate := r.date()
		sinceMidnight, isTime := r.time()
		if local, fits := joinMicros(days, sinceMidnight); isDate && isTime && fits {
			return local, int64(r.get('X', 0)) * scalar.MicrosPerSecond
		}
	}
	e.fail("cannot read ", e.quote(s), " as ", l.pattern, "; try_to_timestamp would give null instead")
	return 0, 0
}

func (l *Layout) read(s string, from, to int, r *reading) (rest string, ok bool) {
	for i := from; i < to; i++ {
		item := &l.items[i]
		if item.letter != '[' {
			if !item.read(&s, r) {
				return s, false
			}
			continue
		}
		before := *r
		if rest, ok := l.read(s, i+1, item.end, r); ok {
			s = rest
		} else {
			*r = before
		}
		i = item.end - 1
	}
	return s, true
}

// skipFold moves past a prefix in any case.
func skipFold(s *string, prefix string) bool {
	if len(*s) < len(prefix) || !strings.EqualFold((*s)[:len(prefix)], prefix) {
		return false
	}
	*s = (*s)[len(prefix):]
	return true
}

func (item *layoutItem) read(s *string, r *reading) bool {
	switch letter := item.letter; {
	case letter == 0 || letter == ']':
		return skipFold(s, item.text)
	case letter == 'a':
		return skipFold(s, "AM") && r.set('a', 0) || skipFold(s, "PM") && r.set('a', 1)
	case letter == 'X' || letter == 'x' || letter == 'Z':
		seconds, ok := item.readOffset(s)
		return ok && r.set('X', seconds)
	case item.isMonthName():
		for month := time.January; month <= time.December; month++ {
			if skipFold(s, item.shorten(month.String())) {
				return r.set('M', int(month))
			}
		}
		return false
	case letter == 'S':
		digits, _ := cutDigits(*s)
		digits = digits[:min(len(digits), item.count)]
		micros, _ := cutFraction(digits)
		*s = (*s)[len(digits):]
		return digits != "" && r.set('S', int(micros))
	}
	return item.readNumber(s, r)
}

func (item *layoutItem) readNumber(s *string, r *reading) bool {
	least, most := item.width()
	negative := least != most && skip(s, "-")
	// A year of more digits than its letters has a sign, and no other number may have a plus.
	signsExcess := item.letter == 'y' && item.count >= 4
	positive := signsExcess && !negative && skip(s, "+")
	digits, _ := cutDigits(*s)
	size := min(max(len(digits)-item.reserve, least), most, len(digits))
	digits, *s = strings.TrimLeft(digits[:size], "0"), (*s)[size:]
	value, ok := number(&digits, 0, 9)
	if !ok || size < least || negative && value == 0 || signsExcess && !negative && positive != (size > least) {
		return false
	}
	switch {
	case negative:
		value = -value
	case item.letter == 'y' && item.count == 2:
		value += 2000
	}
	if item.letter == 'L' {
		return r.set('M', value)
	}
	return r.set(item.letter, value)
}

func (item *layoutItem) readOffset(s *string) (seconds int, ok bool) {
	zero, form := item.offsetStyle()
	if skipFold(s, zero) {
		return 0, true
	}
	negative := strings.HasPrefix(*s, "-")
	if !skip(s, "+-") {
		return 0, false
	}
	required, allowed := [...]int{1, 2, 2, 2, 2}[form-1], [...]int{2, 2, 2, 3, 3}[form-1]
	for i, unit := range []int{3600, 60, 1}[:allowed] {
		rest := *s
		separated := i == 0 || form != 3 && form != 5 || skip(&rest, ":")
		pair := rest[:min(2, len(rest))]
		value, ok := number(&pair, 2, 2)
		if !separated || !ok || value > 59 {
			if i < required {
				return 0, false
			}
			break
		}
		seconds, *s = seconds+value*unit, rest[2:]
	}
	if negative {
		return -seconds, seconds <= 18*3600
	}
	return seconds, seconds <= 18*3600
}

// date fills in what the pattern lacks from 1970-01-01.
func (r *reading) date() (days int32, ok bool) {
	year := r.get('y', 1970)
	if !r.has('D') {
		return civilDate(year, r.get('M', 1), r.get('d', 1))
	}
	days, ok = civilDate(year, 1, 1)
	days += int32(r.get('D', 1) - 1)
	y, month, day := scalar.CivilFromDays(days)
	return days, ok && y == year && r.get('M', month) == month && r.get('d', day) == day
}

// time reconciles the four ways to give an hour.
func (r *reading) time() (sinceMidnight int64, ok bool) {
	within := func(letter byte, least, most int) bool {
		value := r.get(letter, least)
		return least <= value && value <= most
	}
	ok = within('H', 0, 23) && within('k', 1, 24) && within('K', 0, 11) && within('h', 1, 12) &&
		within('m', 0, 59) && within('s', 0, 59) &&
		(!r.has('k') || r.set('H', r.get('k', 0)%24)) && (!r.has('h') || r.set('K', r.get('h', 0)%12))
	hour := r.get('H', r.get('a', 0)*12+r.get('K', 0))
	ok = ok && r.get('K', hour%12) == hour%12 && r.get('a', hour/12) == hour/12
	seconds := hour*3600 + r.get('m', 0)*60 + r.get('s', 0)
	return int64(seconds)*scalar.MicrosPerSecond + int64(r.get('S', 0)), ok
}
