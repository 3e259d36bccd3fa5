package scalar

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// MaxPrecision is the most digits that a decimal may have.
const MaxPrecision = 38

// Int128 is a two's-complement integer: the unscaled value of a decimal. Add, Sub, Neg and Mul wrap around, as Go's
// integers do.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128From widens v.
func Int128From(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// Int128FromBig narrows v, and reports whether its magnitude is below 2^127.
func Int128FromBig(v *big.Int) (Int128, bool) {
	if v.BitLen() > 127 {
		return Int128{}, false
	}
	var b [16]byte
	v.FillBytes(b[:])
	a := Int128{Lo: binary.BigEndian.Uint64(b[8:]), Hi: int64(binary.BigEndian.Uint64(b[:8]))}
	if v.Sign() < 0 {
		a = a.Neg()
	}
	return a, true
}

// Big returns a as a new big.Int.
func (a Int128) Big() *big.Int {
	v := big.NewInt(a.Hi)
	return v.Lsh(v, 64).Add(v, new(big.Int).SetUint64(a.Lo))
}

// Int64 narrows a, and reports whether it fits.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// Less reports whether a < b.
func (a Int128) Less(b Int128) bool { return a.Hi < b.Hi || a.Hi == b.Hi && a.Lo < b.Lo }

// Cmp returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int128) Cmp(b Int128) int {
	switch {
	case a == b:
		return 0
	case a.Less(b):
		return -1
	}
	return 1
}

// Sign returns -1, 0 or 1.
func (a Int128) Sign() int { return a.Cmp(Int128{}) }

// IsZero reports whether a is 0.
func (a Int128) IsZero() bool { return a == Int128{} }

// Add returns a + b.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi + b.Hi + int64(carry)}
}

// Sub returns a - b.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi - b.Hi - int64(borrow)}
}

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// Abs returns the magnitude of a.
func (a Int128) Abs() Int128 {
	if a.Hi < 0 {
		return a.Neg()
	}
	return a
}

// Mul returns a * b.
func (a Int128) Mul(b Int128) Int128 {
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	return Int128{Lo: lo, Hi: int64(hi) + a.Hi*int64(b.Lo) + int64(a.Lo)*b.Hi}
}

// AddChecked returns a + b, and reports whether it fits.
func (a Int128) AddChecked(b Int128) (Int128, bool) {
	sum := a.Add(b)
	return sum, (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0
}

// MulChecked returns a * b, and reports whether its magnitude is below 2^127.
func (a Int128) MulChecked(b Int128) (Int128, bool) {
	wide, narrow := a.Abs(), b.Abs()
	if narrow.Hi != 0 {
		wide, narrow = narrow, wide
	}
	carry, _ := bits.Mul64(wide.Lo, narrow.Lo)
	top, hi := bits.Mul64(uint64(wide.Hi), narrow.Lo)
	hi, over := bits.Add64(hi, carry, 0)
	return a.Mul(b), narrow.Hi == 0 && top|over|hi>>63 == 0
}

// QuoRem divides a by d, which is not 0. The quotient is truncated towards zero; rem is the remainder's magnitude.
func (a Int128) QuoRem(d uint64) (quo Int128, rem uint64) {
	m := a.Abs()
	quo.Hi = int64(uint64(m.Hi) / d)
	quo.Lo, rem = bits.Div64(uint64(m.Hi)%d, m.Lo, d)
	if a.Hi < 0 {
		quo = quo.Neg()
	}
	return quo, rem
}

// FitsPrecision reports whether a has at most the given number of digits, which is at most MaxPrecision.
func (a Int128) FitsPrecision(digits int) bool {
	m := a.Abs()
	return m.Hi >= 0 && m.Less(powersOfTen[digits])
}

// Pow10 returns 10^n, for n from 0 to MaxPrecision.
func Pow10(n int) Int128 { return powersOfTen[n] }

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Int128From(1)
	for n := range MaxPrecision {
		powers[n+1] = powers[n].Mul(Int128From(10))
	}
	return powers
}()
