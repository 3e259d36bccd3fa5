package infer

import (
	"math/bits"

	"github.com/cupel-data/cupel/runtime/impl/declared"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// locales are the ways to write numbers, the plainest first.
var locales = [...]scalar.Locale{
	{}, {Thousands: ','}, {Thousands: ' '}, {Thousands: '\''},
	{DecimalComma: true}, {DecimalComma: true, Thousands: '.'},
	{DecimalComma: true, Thousands: ' '}, {DecimalComma: true, Thousands: '\''},
}

// localeSet has a bit for each of the locales.
type localeSet uint8

// The decimal marks.
const byPoint, byComma = 0, 1

var ofMark = [...]localeSet{byPoint: 0x0f, byComma: 0xf0}

// declaredLocales returns those that the declared keys allow.
func declaredLocales(source declared.Source) (allowed localeSet) {
	thousands := map[string]rune{",": ',', ".": '.', "'": '\'', "\u2019": '\'', "none": 0}
	for i, locale := range locales {
		mark, known := thousands[source.Thousands]
		if !known {
			mark = ' '
		}
		if (source.Decimal == "" || source.Decimal[0] == locale.DecimalMark()) &&
			(source.Thousands == "" || mark == locale.Thousands) {
			allowed |= 1 << i
		}
	}
	return allowed
}

// notation is how the files write numbers. A model has one for all of its fields.
type notation struct {
	way    int
	locale localeSet
	// proven is set when the mark is known well enough to settle a column such as 1,234.
	proven bool
	// declared is set when the user has said which it is.
	declared bool
	// customary is set when nothing is proven, but the files are of a kind in which 1.234 has a decimal point.
	customary bool
}

// reads reports whether a column's numbers have one reading, and whether that is in this notation.
func (n notation) reads(c *numbers) (certain, readable bool) {
	possible := ^c.excluded
	// A column in which every number is like 55.123 may have come from elsewhere, with three decimal places.
	if n.guessesThousands(c) && !c.bare {
		return false, possible&n.locale != 0
	}
	return !c.hasTwoReadings() || n.proven || n.customary && possible&1 != 0, possible&n.locale != 0
}

// guessesThousands reports whether only the other columns say that a column's marks group thousands.
func (n notation) guessesThousands(c *numbers) bool {
	return c.hasTwoReadings() && !n.declared && c.byMark[n.way].scale == 0
}

// hasTwoReadings reports whether every mark in a column could be a decimal mark as well as a thousands mark.
func (c *numbers) hasTwoReadings() bool {
	return c.marked != "" && ^c.excluded&ofMark[byPoint] != 0 && ^c.excluded&ofMark[byComma] != 0
}

// settleNotation chooses the locale that reads the most columns, and declares it if the loader might choose another.
func (in *inference) settleNotation(columns []*numbers) (n notation) {
	pointIsCustom := true
	for _, l := range in.layouts {
		pointIsCustom = pointIsCustom && (l.Delimiter == "," || l.Delimiter == "")
	}
	allowed := declaredLocales(in.source)
	var proofs [2]int
	for _, c := range columns {
		for way := range proofs {
			if ^c.excluded&ofMark[1-way] == 0 {
				proofs[way]++
			}
		}
	}
	if allowed&ofMark[byPoint] == 0 || proofs[byComma] > proofs[byPoint] {
		n.way = byComma
	}
	// Among cells that commas separate, "1,5" may as well be a list, and must not turn 1.234 into 1234.
	n.declared = allowed&ofMark[1-n.way] == 0
	n.proven = n.declared || proofs[n.way] > 0 && proofs[1-n.way] == 0 && (n.way == byPoint || !pointIsCustom)
	n.customary = pointIsCustom && n.way == byPoint

	most, marked := -1, false
	for i := range locales {
		candidate := n
		if candidate.locale = 1 << i; candidate.locale&allowed&ofMark[n.way] == 0 {
			continue
		}
		count, marks := 0, false
		for _, c := range columns {
			if certain, readable := candidate.reads(c); certain && readable {
				count, marks = count+1, marks || c.marked != ""
			}
		}
		if count > most {
			n, most, marked = candidate, count, marks
		}
	}
	locale := locales[bits.TrailingZeros8(uint8(n.locale))]
	if marked && !n.customary || locale.Thousands != 0 {
		in.source.Decimal = string(locale.DecimalMark())
	}
	if locale.Thousands != 0 && in.source.Thousands == "" {
		in.source.Thousands = string(locale.Thousands)
	}
	return n
}
