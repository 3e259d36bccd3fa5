package sqlfn

import (
	"math"
	"math/bits"
	"strconv"
)

func (e *Env) overflow(typeName string) { e.fail("overflow: the result does not fit in ", typeName) }

func (e *Env) divisionByZero() {
	e.fail("division by zero; nullif(divisor, 0) would give null instead")
}

func (e *Env) narrow(x, limit int64, typeName string) int32 {
	if x < -limit-1 || x > limit {
		e.fail("overflow: ", e.Arena.Keep(strconv.AppendInt(e.Arena.Room(20), x, 10)), " does not fit in ", typeName)
		return 0
	}
	return int32(x)
}

// ToInt8 narrows x. Arithmetic on the narrower integers is done in 64 bits, and ends here.
func (e *Env) ToInt8(x int64) int32 { return e.narrow(x, math.MaxInt8, "int8") }

// ToInt16 narrows x.
func (e *Env) ToInt16(x int64) int32 { return e.narrow(x, math.MaxInt16, "int16") }

// ToInt32 narrows x.
func (e *Env) ToInt32(x int64) int32 { return e.narrow(x, math.MaxInt32, "int32") }

// Add is a + b.
func (e *Env) Add(a, b int64) int64 {
	sum := a + b
	if (a^sum)&(b^sum) < 0 {
		e.overflow("64 bits")
	}
	return sum
}

// Subtract is a - b.
func (e *Env) Subtract(a, b int64) int64 {
	difference := a - b
	if (a^b)&(a^difference) < 0 {
		e.overflow("64 bits")
	}
	return difference
}

// Multiply is a * b.
func (e *Env) Multiply(a, b int64) int64 {
	product, ok := multiply(a, b)
	if !ok {
		e.overflow("64 bits")
	}
	return product
}

func multiply(a, b int64) (product int64, ok bool) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	signedHi := int64(hi) - a>>63&b - b>>63&a
	return int64(lo), signedHi == int64(lo)>>63
}

// Div is a div b.
func (e *Env) Div(a, b int64) int64 {
	switch b {
	case 0:
		e.divisionByZero()
		return 0
	case -1:
		return e.Negate(a)
	}
	return a / b
}

// Remainder is a % b.
func (e *Env) Remainder(a, b int64) int64 {
	if b == 0 {
		e.divisionByZero()
		return 0
	}
	return a % b
}

// Pmod is pmod(a, b).
func (e *Env) Pmod(a, b int64) int64 {
	r := e.Remainder(a, b)
	if r < 0 {
		return (r + b) % b
	}
	return r
}

// PmodInt32 is pmod(a, b) in 32 bits, where the sum for a negative b may wrap as it does in Spark. The result is still
// a remainder.
func (e *Env) PmodInt32(a, b int32) int32 {
	r := int32(e.Remainder(int64(a), int64(b)))
	if r < 0 {
		return (r + b) % b
	}
	return r
}

// Negate is -x.
func (e *Env) Negate(x int64) int64 { return e.Subtract(0, x) }

// Abs is abs(x).
func (e *Env) Abs(x int64) int64 {
	if x < 0 {
		return e.Negate(x)
	}
	return x
}

// BoolToInt is 1 or 0.
func BoolToInt(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

func floorMod(a, b int64) int64 { return (a%b + b) % b }
