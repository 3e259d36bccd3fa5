package sqlfn

import "math"

// math.Pow multiplies repeatedly and can be off by hundreds of units in the last place, and math.Exp differs between
// processors. These work in twice the precision, so they are all but correctly rounded, and the same everywhere.

// wide is the unevaluated sum hi + lo.
type wide struct{ hi, lo float64 }

var ln2 = wide{0.6931471805599453, 2.3190468138462996e-17}

func normalized(hi, lo float64) wide {
	sum := hi + lo
	return wide{sum, lo - (sum - hi)}
}

func (a wide) add(b wide) wide {
	sum := a.hi + b.hi
	fromB := sum - a.hi
	return normalized(sum, (a.hi-(sum-fromB))+(b.hi-fromB)+(a.lo+b.lo))
}

func (a wide) mul(b wide) wide {
	product := float64(a.hi * b.hi)
	return normalized(product, math.FMA(a.hi, b.lo, math.FMA(a.lo, b.hi, math.FMA(a.hi, b.hi, -product))))
}

func (a wide) div(b wide) wide {
	quotient := a.hi / b.hi
	return normalized(quotient, a.add(b.mul(wide{-quotient, 0})).hi/b.hi)
}

// logWide takes a positive, finite x as m × 2^k, and sums ln m = 2(s + s³/3 + s⁵/5 + ...) with s = (m-1)/(m+1).
func logWide(x float64) wide {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = 2*m, k-1
	}
	s := wide{m - 1, 0}.div(wide{m, 0}.add(wide{1, 0}))
	square := s.mul(s)
	var sum wide
	for n := 31.0; n > 7; n -= 2 {
		sum.hi = math.FMA(sum.hi, square.hi, 1/n)
	}
	for n := 7.0; n > 0; n -= 2 {
		sum = sum.mul(square).add(wide{1 / n, math.FMA(-n, 1/n, 1) / n})
	}
	return sum.mul(wide{2 * s.hi, 2 * s.lo}).add(ln2.mul(wide{float64(k), 0}))
}

// expWide takes x as r + k ln 2, and sums e^r = 1 + r(1 + r/2(1 + r/3(...))).
func expWide(x wide) float64 {
	k := math.Round(x.hi / math.Ln2)
	r := x.add(ln2.mul(wide{-k, 0}))
	var sum wide
	for n := 18.0; n > 4; n-- {
		sum.hi = math.FMA(sum.hi, r.hi/n, 1)
	}
	for n := 4.0; n > 0; n-- {
		sum = sum.mul(r).mul(wide{1 / n, math.FMA(-n, 1/n, 1) / n}).add(wide{1, 0})
	}
	return math.Ldexp(sum.hi, int(k))
}

// beyondRange is a magnitude past which e^x is zero or infinite.
const beyondRange = 800

// Exp is exp(x).
func Exp(x float64) float64 {
	if math.Abs(x) < beyondRange {
		return expWide(wide{x, 0})
	}
	return math.Exp(x)
}

// Pow is pow(x, y).
func Pow(x, y float64) float64 {
	base := math.Abs(x)
	switch {
	case y == 2:
		return x * x
	case math.IsNaN(y), base == 1 && math.IsInf(y, 0):
		return math.NaN()
	case base == 0, base == 1, math.IsNaN(x), math.IsInf(x, 0), y == 0, y == 1, y == 0.5, x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	log := logWide(base)
	var result float64
	if math.Abs(log.hi*y) < beyondRange {
		result = expWide(log.mul(wide{y, 0}))
	} else {
		result = math.Exp(log.hi * y)
	}
	if x < 0 && math.Abs(math.Mod(y, 2)) == 1 {
		return -result
	}
	return result
}
