package scalar

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(20, 24)) }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func bigPow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func randomInt128(r *rand.Rand) Int128 {
	v := Int128{Lo: r.Uint64(), Hi: r.Int64() >> r.IntN(64)}
	switch r.IntN(4) {
	case 0:
		v = Int128{Lo: r.Uint64() >> r.IntN(65)}
	case 1:
		v = Pow10(r.IntN(MaxPrecision + 1)).Sub(Int128From(r.Int64N(2)))
	}
	return pick(r, v, v.Neg())
}

func TestInt128AgreesWithBigInt(t *testing.T) {
	r := seeded()
	for range 30_000 {
		a, b := randomInt128(r), randomInt128(r)
		x, y := a.Big(), b.Big()
		check := func(op string, got Int128, fits bool, want *big.Int) {
			if narrow, ok := Int128FromBig(want); fits != ok || fits && (got != narrow || got.Big().Cmp(want) != 0) {
				t.Fatalf("%v %s %v = %v, fits %t; want %v", x, op, y, got.Big(), fits, want)
			}
		}
		sum, fits := a.AddChecked(b)
		check("+", sum, fits, new(big.Int).Add(x, y))
		_, fits = a.AddChecked(b.Neg())
		check("-", a.Sub(b), fits, new(big.Int).Sub(x, y))
		product, fits := a.MulChecked(b)
		check("*", product, fits, new(big.Int).Mul(x, y))

		divisor := b.Lo | 1
		quo, rem := a.QuoRem(divisor)
		wantQuo, wantRem := new(big.Int).QuoRem(x, new(big.Int).SetUint64(divisor), new(big.Int))
		check("quo", quo, true, wantQuo)
		check("rem", Int128{Lo: rem}, true, wantRem.Abs(wantRem))

		digits := r.IntN(MaxPrecision + 1)
		_, isInt64 := a.Int64()
		if a.Cmp(b) != x.Cmp(y) || a.Sign() != x.Sign() || isInt64 != x.IsInt64() ||
			a.FitsPrecision(digits) != (x.CmpAbs(bigPow10(digits)) < 0) {
			t.Fatalf("%v and %v compare wrongly, with %d digits", x, y, digits)
		}
		want := new(big.Rat).SetFrac(x, bigPow10(digits)).FloatString(digits)
		if got := string(AppendDecimal(nil, a, digits)); got != want {
			t.Fatalf("%v at scale %d is spelled %s, want %s", x, digits, got, want)
		}
	}
}

func TestAppendFloatAgreesWithJSON(t *testing.T) {
	r := seeded()
	for range 20_000 {
		v := pick(r, r.NormFloat64(), 1, 0) * math.Pow10(r.IntN(60)-30)
		for bits, value := range map[int]any{64: v, 32: float32(v)} {
			want, _ := json.Marshal(value)
			if bits == 32 {
				if got := AppendFloat(nil, float64(float32(v)), 32); string(got) != string(want) {
					t.Fatalf("got %s, want %s", got, want)
				}
			} else if got := AppendFloat(nil, v, 64); string(got) != string(want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
	for want, v := range map[string]float64{"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1)} {
		if got := string(AppendFloat(nil, v, 64)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
