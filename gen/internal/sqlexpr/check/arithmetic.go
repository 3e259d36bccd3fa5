package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/cupel-data/cupel/gen/internal/sqlexpr/syntax"
	"github.com/cupel-data/cupel/gen/internal/sqlexpr/typed"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
	"github.com/cupel-data/cupel/runtime/impl/sqlfn"
)

// asOperand gives an integer literal beside a decimal the fewest digits that hold it, as Spark does.
func (c *checker) asOperand(n, other *typed.Node) *typed.Node {
	origin := c.origins[n]
	if origin == nil || origin.Kind != syntax.Number || other.Type.Kind != column.Decimal ||
		!n.Type.Kind.IsInteger() || n.Type.Kind == column.Int8 {
		return n
	}
	return c.decimal(fmt.Sprint(n.Value))
}

func (c *checker) mismatch(left, right *typed.Node) *typed.Node {
	hint := ""
	if left.Type.Kind == column.String && right.Type.Kind == column.String {
		hint = ": cast them to numbers, or join them with ||"
	}
	return c.errorf("%s cannot be applied to %s and %s%s", c.name(), left.Type, right.Type, hint)
}

// numbers converts two operands to one numeric type, or to two decimal types. After a mistake they are null.
func (c *checker) numbers(left, right *typed.Node) (x, y *typed.Node) {
	common, ok := wider(left.Type, right.Type, true)
	switch {
	case ok && common.IsVoid():
		common = typed.Float64
	case !ok || !common.Kind.IsNumeric():
		c.mismatch(left, right)
		return null(typed.Int64), null(typed.Int64)
	case common.Kind == column.Decimal && isExact(left.Type) && isExact(right.Type):
		x, y = c.asOperand(left, right), c.asOperand(right, left)
		return c.cast(x, asDecimal(x.Type)), c.cast(y, asDecimal(y.Type))
	}
	return c.coerce(left, common), c.coerce(right, common)
}

// boundedDecimal cuts a result type down to 38 digits. The fraction gives way, but keeps 6 digits if it had them.
func boundedDecimal(whole, scale int) typed.Type {
	if whole+scale <= scalar.MaxPrecision {
		return typed.Decimal(whole+scale, scale)
	}
	return typed.Decimal(scalar.MaxPrecision, max(scalar.MaxPrecision-whole, min(scale, 6)))
}

func wholeDigits(n *typed.Node) int { return n.Type.Precision - n.Type.Scale }

func applyDecimal(result typed.Type, function any, x, y *typed.Node) *typed.Node {
	return apply(result, function, x, setting(x.Type.Scale), y, setting(y.Type.Scale), setting(result.Precision), setting(result.Scale))
}

// ring lowers +, - or * on numbers.
func (c *checker) ring(left *typed.Node, operator string, right *typed.Node, integers, decimals any) *typed.Node {
	x, y := c.numbers(left, right)
	switch t := x.Type; {
	case t.Kind.IsFloat():
		return infix(t, x, operator, y)
	case t.Kind == column.Int64:
		return apply(t, integers, x, y)
	case t.Kind.IsInteger():
		return narrow(infix(typed.Int64, toInt64(x), operator, toInt64(y)), t)
	case operator == "*":
		return applyDecimal(boundedDecimal(wholeDigits(x)+wholeDigits(y)+1, t.Scale+y.Type.Scale), decimals, x, y)
	}
	return applyDecimal(boundedDecimal(max(wholeDigits(x), wholeDigits(y))+1, max(x.Type.Scale, y.Type.Scale)), decimals, x, y)
}

func isTime(n *typed.Node) bool { return n.Type.Kind.IsTemporal() || n.Type.IsInterval() }

func (c *checker) add(args []*typed.Node) *typed.Node {
	if slices.ContainsFunc(args, isTime) {
		return c.timeSum(args[0], "+", args[1])
	}
	return c.ring(args[0], "+", args[1], (*sqlfn.Env).Add, (*sqlfn.Env).AddDecimal)
}

func (c *checker) subtract(args []*typed.Node) *typed.Node {
	if slices.ContainsFunc(args, isTime) {
		return c.timeSum(args[0], "-", args[1])
	}
	return c.ring(args[0], "-", args[1], (*sqlfn.Env).Subtract, (*sqlfn.Env).SubtractDecimal)
}

func (c *checker) multiply(args []*typed.Node) *typed.Node {
	for i, span := range args {
		if factor := args[1-i]; span.Type.IsInterval() && factor.Type.Kind.IsInteger() {
			t := typed.Type{From: typed.Day, To: typed.Second}
			if span.Type.IsMonths() {
				t = typed.Type{From: typed.Year, To: typed.Month}
			}
			return narrow(apply(typed.Int64, (*sqlfn.Env).Multiply, span, toInt64(factor)), t)
		}
	}
	return c.ring(args[0], "*", args[1], (*sqlfn.Env).Multiply, (*sqlfn.Env).MultiplyDecimal)
}

// division lowers an operation with a divisor, which Spark evaluates first: a null there hides a failure in x.
func division(x, y *typed.Node, lower func(y *typed.Node) *typed.Node) *typed.Node {
	if x.CanFail && y.Nullable || y.CanFail && x.Nullable {
		return unlessNull(y, lower)
	}
	return lower(y)
}

// isPlainDivisor reports whether Go's own operator can be trusted with a divisor.
func isPlainDivisor(y *typed.Node) bool {
	value, known := toFloat64(y).Value.(float64)
	return known && value != 0 && value != -1
}

func (c *checker) divide(args []*typed.Node) *typed.Node {
	if args[0].Type.IsVoid() && args[1].Type.Kind == column.Decimal {
		args[0] = null(typed.Float64)
	}
	x, y := c.numbers(args[0], args[1])
	return division(x, y, func(y *typed.Node) *typed.Node {
		switch {
		case x.Type.Kind == column.Decimal:
			t := boundedDecimal(wholeDigits(x)+y.Type.Scale, max(6, x.Type.Scale+y.Type.Precision+1))
			return applyDecimal(t, (*sqlfn.Env).DivideDecimal, x, y)
		case isPlainDivisor(y):
			return infix(typed.Float64, toFloat64(x), "/", toFloat64(y))
		}
		return apply(typed.Float64, (*sqlfn.Env).Divide, toFloat64(x), toFloat64(y))
	})
}

func (c *checker) div(args []*typed.Node) *typed.Node {
	x, y := c.numbers(args[0], args[1])
	return division(x, y, func(y *typed.Node) *typed.Node {
		switch {
		case x.Type.Kind.IsFloat():
			return c.mismatch(args[0], args[1])
		case x.Type.Kind == column.Decimal:
			return apply(typed.Int64, (*sqlfn.Env).DivDecimal, x, setting(x.Type.Scale), y, setting(y.Type.Scale))
		case isPlainDivisor(y):
			return infix(typed.Int64, toInt64(x), "/", toInt64(y))
		}
		return apply(typed.Int64, (*sqlfn.Env).Div, toInt64(x), toInt64(y))
	})
}

func remainderType(x, y *typed.Node) typed.Type {
	return boundedDecimal(min(wholeDigits(x), wholeDigits(y)), max(x.Type.Scale, y.Type.Scale))
}

func (c *checker) remainder(args []*typed.Node) *typed.Node {
	x, y := c.numbers(args[0], args[1])
	return division(x, y, func(y *typed.Node) *typed.Node {
		switch t := x.Type; {
		case t.Kind == column.Decimal:
			return applyDecimal(remainderType(x, y), (*sqlfn.Env).RemainderDecimal, x, y)
		case t.Kind.IsFloat():
			return convert(apply(typed.Float64, (*sqlfn.Env).RemainderFloat, toFloat64(x), toFloat64(y)), t)
		case isPlainDivisor(y):
			return infix(t, x, "%", y)
		}
		return convert(apply(typed.Int64, (*sqlfn.Env).Remainder, toInt64(x), toInt64(y)), x.Type)
	})
}

func (c *checker) pmod(args []*typed.Node) *typed.Node {
	x, y := c.numbers(args[0], args[1])
	return division(x, y, func(y *typed.Node) *typed.Node {
		switch t := x.Type; {
		case t.Kind == column.Decimal:
			return applyDecimal(remainderType(x, y), (*sqlfn.Env).PmodDecimal, x, y)
		case t.Kind.IsFloat():
			return convert(apply(typed.Float64, (*sqlfn.Env).PmodFloat, toFloat64(x), toFloat64(y), setting(floatBits(t))), t)
		case t.Kind == column.Int64:
			return apply(t, (*sqlfn.Env).Pmod, x, y)
		}
		return apply(x.Type, (*sqlfn.Env).PmodInt32, x, y)
	})
}

// numeric is an operand that keeps its type if that is a number's, and is otherwise a float64.
func (c *checker) numeric(n *typed.Node) *typed.Node {
	if n.Type.Kind.IsNumeric() {
		return n
	}
	return c.coerce(n, typed.Float64)
}

// signed lowers an operation on the sign of a number or an interval.
func (c *checker) signed(x *typed.Node, integers, floats, decimals, wideDecimals any) *typed.Node {
	if !x.Type.IsInterval() {
		x = c.numeric(x)
	}
	switch t := x.Type; {
	case t.Precision > sqlfn.ScalaDigits:
		return apply(t, wideDecimals, x, setting(t.Precision), setting(t.Scale))
	case t.Kind == column.Decimal:
		return apply(t, decimals, x)
	case t.Kind.IsFloat():
		return convert(apply(typed.Float64, floats, toFloat64(x)), t)
	}
	return narrow(apply(typed.Int64, integers, toInt64(x)), x.Type)
}

func (c *checker) negate(args []*typed.Node) *typed.Node {
	return c.signed(args[0], (*sqlfn.Env).Negate, sqlfn.NegateFloat, scalar.Int128.Neg, (*sqlfn.Env).NegateWideDecimal)
}

func (c *checker) abs(args []*typed.Node) *typed.Node {
	return c.signed(args[0], (*sqlfn.Env).Abs, math.Abs, scalar.Int128.Abs, (*sqlfn.Env).AbsWideDecimal)
}

func (c *checker) unaryPlus(args []*typed.Node) *typed.Node {
	if args[0].Type.IsInterval() {
		return args[0]
	}
	return c.numeric(args[0])
}

// mostPlaces is beyond the digits of any number, so that rounding further out gives the same.
const mostPlaces = 400

func (c *checker) round(args []*typed.Node) *typed.Node {
	x := c.numeric(args[0])
	places, known := c.constantInt(argument(args, 1, int32Of(0)), "number of places")
	if !known {
		x = null(x.Type)
	}
	places = min(max(places, -mostPlaces), mostPlaces)
	switch t := x.Type; {
	case t.Kind.IsFloat():
		return convert(apply(typed.Float64, sqlfn.RoundFloat, toFloat64(x), setting(places), setting(floatBits(t))), t)
	case t.Kind == column.Decimal:
		scale := min(max(places, 0), t.Scale)
		precision := min(max(wholeDigits(x), -places)+1+scale, scalar.MaxPrecision)
		return apply(typed.Decimal(precision, scale), (*sqlfn.Env).RoundDecimal,
			x, setting(t.Scale), setting(places), setting(precision), setting(scale))
	case places < 0:
		return narrow(apply(typed.Int64, (*sqlfn.Env).RoundInt, toInt64(x), setting(places)), t)
	}
	return x
}

// toWhole lowers floor or ceil.
func toWhole(floats, decimals any) lowering {
	return func(c *checker, args []*typed.Node) *typed.Node {
		switch x := c.numeric(args[0]); {
		case x.Type.Kind.IsFloat():
			return apply(typed.Int64, floats, toFloat64(x))
		case x.Type.Kind.IsInteger():
			return toInt64(x)
		case x.Type.Scale > 0:
			return apply(typed.Decimal(wholeDigits(x)+1, 0), decimals, x, setting(x.Type.Scale))
		}
		return args[0]
	}
}

func (c *checker) isNaN(args []*typed.Node) *typed.Node {
	return coalesce(apply(typed.Bool, math.IsNaN, c.coerce(args[0], typed.Float64)), boolean(false))
}
