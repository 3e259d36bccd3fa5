package scalar

import "encoding/binary"

const (
	shortestShape = 8
	longestShape  = 40
	// noDigit is a place in a text's digits that always holds 0.
	noDigit = 63
)

// shape is a text that has been read as a date and time, with its parts' digits blanked out. Any text that differs from
// it in those digits alone reads in the same way, so it needs no parsing: a few words are compared, and the digits are
// picked from their places. A column nearly always has one shape, or a few.
type shape struct {
	length int
	// template holds the text as words, with 0 for each digit; the last word overlaps the one before it. Adding slack
	// to a text's difference from the template sets the top bit of each byte that does not fit.
	template, slack [longestShape / 8]uint64
	// places says where each digit of YYYYMMDDhhmmssffffff is.
	places [20]uint8

	month, day    int // what to add for a part that has no digits
	shortYear     bool
	hasFraction   bool
	meridiem      byte
	hasOffset     bool
	offsetSeconds int64
}

// shapes are those that a parser has lately seen.
type shapes struct {
	known    []shape
	last     int // the one that fitted last
	misses   int
	notation Notation
}

const (
	maxShapes = 8
	// Once there are maxShapes, only one miss in so many replaces one, lest a column of endless variety pay for
	// learning at every cell.
	missesPerLesson = 16
)

// read returns the time that text spells, and its shape; or nil, if no shape fits or the time is out of the ordinary.
func (s *shapes) read(text string, notation Notation) (wall int64, fitted *shape) {
	if notation.DateOrder != s.notation.DateOrder || notation.Exact != s.notation.Exact {
		s.known, s.last, s.notation = s.known[:0], 0, notation
	}
	for range s.known {
		if candidate := &s.known[s.last]; candidate.length == len(text) {
			if wall, ok := candidate.read(text); ok {
				return wall, candidate
			}
		}
		if s.last++; s.last == len(s.known) {
			s.last = 0
		}
	}
	return 0, nil
}

// learn remembers the shape of a text that was read as m.
func (s *shapes) learn(text string, m *moment) {
	if len(text) < shortestShape || len(text) > longestShape || m.weekday != 0 || m.byDayOfYear || m.value[hour] == 24 {
		return
	}
	if len(s.known) < maxShapes {
		s.known, s.last = append(s.known, newShape(text, m)), len(s.known)
	} else if s.misses++; s.misses%missesPerLesson == 0 {
		s.last = s.misses / missesPerLesson % maxShapes
		s.known[s.last] = newShape(text, m)
	}
}

func newShape(text string, m *moment) shape {
	s := shape{
		length: len(text), shortYear: m.place[year].width == 2, hasFraction: m.place[micro].width > 0,
		meridiem: m.meridiem, hasOffset: m.hasOffset, offsetSeconds: m.offsetSeconds,
	}
	if m.place[month].width == 0 {
		s.month = m.value[month]
	}
	if m.place[day].width == 0 {
		s.day = m.value[day]
	}
	var template, slack [longestShape]byte
	for i := range copy(template[:], text) {
		slack[i] = 0x7f
	}
	for i := range s.places {
		s.places[i] = noDigit
	}
	ends := [parts]int{year: 4, month: 6, day: 8, hour: 10, minute: 12, second: 14, micro: 14 + m.place[micro].width}
	for p, at := range m.place {
		for i := range at.width {
			template[at.start+i], slack[at.start+i] = '0', 0x7f-9
			s.places[ends[p]-at.width+i] = uint8(at.start + i)
		}
	}
	for w := range s.template {
		at := min(8*w, len(text)-8)
		s.template[w], s.slack[w] = binary.LittleEndian.Uint64(template[at:]), binary.LittleEndian.Uint64(slack[at:])
	}
	return s
}

func word(text string) uint64 {
	_ = text[7]
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
}

// read returns the time that text, which has the shape's length, spells.
func (s *shape) read(text string) (wall int64, ok bool) {
	var digits [noDigit + 1]byte
	var misfit uint64
	for w := range s.template {
		at := min(8*w, len(text)-8)
		difference := word(text[at:]) ^ s.template[w]
		misfit |= difference | (difference + s.slack[w])
		binary.LittleEndian.PutUint64(digits[at:], difference)
		if at == len(text)-8 {
			break
		}
	}
	if misfit&0x8080808080808080 != 0 {
		return 0, false
	}
	pair := func(i int) int { return int(digits[s.places[i]&noDigit])*10 + int(digits[s.places[i+1]&noDigit]) }
	y, m, d := pair(0)*100+pair(2), pair(4)+s.month, pair(6)+s.day
	h, minutes, seconds := pair(8), pair(10), pair(12)
	if s.shortYear {
		y = widenYear(y)
	}
	h, ok = hourOfDay(h, s.meridiem)
	if !ok || h > 23 || minutes > 59 || seconds > 59 || y == 0 || m > 12 {
		return 0, false
	}
	if uint(d-1) >= uint(monthLengths[m&15]) && (m != 2 || d != 29 || !IsLeapYear(y)) {
		return 0, false
	}
	wall = (int64(DaysFromCivil(y, m, d))*SecondsPerDay + int64(h*3600+minutes*60+seconds)) * MicrosPerSecond
	if s.hasFraction {
		wall += int64(pair(14)*10_000 + pair(16)*100 + pair(18))
	}
	return wall, true
}
