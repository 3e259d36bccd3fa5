package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/cupel-data/cupel/gen/internal/sqlexpr/typed"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
	"github.com/cupel-data/cupel/runtime/impl/sqlfn"
)

// These build typed nodes, and fold what is constant. Their arguments already have the right types.

func null(t typed.Type) *typed.Node { return typed.New(typed.Node{Op: typed.Null, Type: t}) }

func constant(t typed.Type, value any) *typed.Node {
	return typed.New(typed.Node{Op: typed.Const, Type: t, Value: value})
}

func text(s string) *typed.Node { return constant(typed.String, s) }

func boolean(b bool) *typed.Node { return constant(typed.Bool, b) }

func int32Of(x int32) *typed.Node { return constant(typed.Int32, x) }

func int64Of(x int64) *typed.Node { return constant(typed.Int64, x) }

// setting is a Go int that configures a function, such as a scale.
func setting(x int) *typed.Node { return constant(typed.Void, x) }

func isNull(n *typed.Node) bool { return n.Op == typed.Null }

func isConstant(n *typed.Node) bool { return n.Op == typed.Const }

func allConstant(args []*typed.Node) bool {
	return !slices.ContainsFunc(args, func(n *typed.Node) bool { return n.Op != typed.Const && n.Op != typed.Static })
}

func strict(n typed.Node) *typed.Node {
	if slices.ContainsFunc(n.Args, isNull) {
		return null(n.Type)
	}
	return typed.New(n)
}

// longestFolded keeps the likes of lpad('a', 1000000) out of generated code.
const longestFolded = 1 << 10

// apply calls a Go function. A call on constants is made now, unless it fails or depends on the day: a failure belongs
// to the rows that reach it.
func apply(result typed.Type, function any, args ...*typed.Node) *typed.Node {
	n := strict(typed.Node{Op: typed.Call, Type: result, Func: typed.FuncOf(function), Args: args})
	if isNull(n) || !allConstant(args) || result.Kind.IsNested() {
		return n
	}
	var values [2]any
	for i := range values {
		env := sqlfn.NewEnv(sqlfn.Delivery{LoadedAt: time.Unix(int64(i)*scalar.SecondsPerDay, 0)})
		values[i] = n.Func.Evaluate(env, args)
		if s, _ := values[i].(string); env.Failed() || len(s) > longestFolded {
			return n
		}
	}
	switch micros, isTime := values[0].(int64); {
	case isTime && micros != values[1]:
		return n
	case values[0] == nil:
		return null(result)
	}
	return constant(result, values[0])
}

// unfailing calls a method of the Env that only uses its memory or its facts.
func unfailing(result typed.Type, method any, args ...*typed.Node) *typed.Node {
	f := typed.FuncOf(method)
	f.Fails = false
	return strict(typed.Node{Op: typed.Call, Type: result, Func: f, Args: args})
}

// static is a value, such as a compiled pattern, that the program makes once by calling function.
func static(hint string, value, function any, args ...*typed.Node) *typed.Node {
	return typed.New(typed.Node{Op: typed.Static, Name: hint, Value: value, Func: typed.FuncOf(function), Args: args})
}

func infix(result typed.Type, left *typed.Node, operator string, right *typed.Node) *typed.Node {
	n := strict(typed.Node{Op: typed.Infix, Type: result, Name: operator, Args: []*typed.Node{left, right}})
	if isNull(n) || !allConstant(n.Args) {
		return n
	}
	switch x := left.Value.(type) {
	case int32:
		return constant(result, foldInfix(x, operator, right.Value.(int32)))
	case int64:
		return constant(result, foldInfix(x, operator, right.Value.(int64)))
	case float32:
		return constant(result, foldInfix(x, operator, right.Value.(float32)))
	case float64:
		return constant(result, foldInfix(x, operator, right.Value.(float64)))
	case string:
		return boolean(foldComparison(x, operator, right.Value.(string)))
	}
	return boolean((left.Value == right.Value) == (operator == "=="))
}

func foldInfix[T int32 | int64 | float32 | float64](x T, operator string, y T) any {
	switch operator {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	case "%":
		return T(int64(x) % int64(y))
	}
	return foldComparison(x, operator, y)
}

func foldComparison[T cmp.Ordered](x T, operator string, y T) bool {
	return map[string]bool{"==": x == y, "!=": x != y, "<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y}[operator]
}

// convert is a Go conversion among integers and floats, or just a new type for the same Go value.
func convert(n *typed.Node, to typed.Type) *typed.Node {
	switch {
	case n.Type.Equal(to):
		return n
	case isNull(n):
		return null(to)
	case !isConstant(n):
		return typed.New(typed.Node{Op: typed.Convert, Type: to, Args: []*typed.Node{n}})
	}
	switch x := n.Value.(type) {
	case int32:
		return constant(to, foldConversion(x, to))
	case int64:
		return constant(to, foldConversion(x, to))
	case float32:
		return constant(to, foldConversion(x, to))
	case float64:
		return constant(to, foldConversion(x, to))
	}
	return constant(to, n.Value)
}

func foldConversion[T int32 | int64 | float32 | float64](x T, to typed.Type) any {
	switch to.Storage() {
	case column.Int32:
		return int32(x)
	case column.Int64:
		return int64(x)
	case column.Float32:
		return float32(x)
	}
	return float64(x)
}

func not(n *typed.Node) *typed.Node {
	if isConstant(n) {
		return boolean(n.Value == false)
	}
	return strict(typed.Node{Op: typed.Not, Type: typed.Bool, Args: []*typed.Node{n}})
}

// junction is an And or an Or.
func junction(op typed.Op, operands ...*typed.Node) *typed.Node {
	neutral := op == typed.And
	var args []*typed.Node
	for _, n := range operands {
		if !isConstant(n) {
			args = append(args, n)
		} else if n.Value != neutral {
			return n
		}
	}
	switch len(args) {
	case 0:
		return boolean(neutral)
	case 1:
		return args[0]
	}
	return typed.New(typed.Node{Op: op, Type: typed.Bool, Args: args})
}

func testNull(n *typed.Node) *typed.Node {
	if isNull(n) || isConstant(n) {
		return boolean(isNull(n))
	}
	return typed.New(typed.Node{Op: typed.IsNull, Type: typed.Bool, Args: []*typed.Node{n}})
}

// choose takes conditions and results in turn, and last the result for none of them.
func choose(all ...*typed.Node) *typed.Node {
	var args []*typed.Node
	for ; len(all) > 1; all = all[2:] {
		if all[0].Value == true {
			all = all[1:]
			break
		} else if !isConstant(all[0]) && !isNull(all[0]) {
			args = append(args, all[:2]...)
		}
	}
	if len(args) == 0 {
		return all[0]
	}
	return typed.New(typed.Node{Op: typed.Case, Type: all[0].Type, Args: append(args, all[0])})
}

func coalesce(all ...*typed.Node) *typed.Node {
	args := slices.DeleteFunc(slices.Clone(all), isNull)
	if last := slices.IndexFunc(args, func(n *typed.Node) bool { return !n.Nullable }); last >= 0 {
		args = args[:last+1]
	}
	switch len(args) {
	case 0:
		return all[0]
	case 1:
		return args[0]
	}
	return typed.New(typed.Node{Op: typed.Coalesce, Type: args[0].Type, Args: args})
}

// let evaluates n once for a body that may use it often.
func let(n *typed.Node, body func(x *typed.Node) *typed.Node) *typed.Node {
	if isNull(n) || isConstant(n) {
		return body(n)
	}
	return bind(typed.Let, n, n.Type, n.Nullable, body)
}

// unlessNull is let for a body that is null if n is.
func unlessNull(n *typed.Node, body func(x *typed.Node) *typed.Node) *typed.Node {
	switch {
	case isNull(n):
		return null(body(n).Type)
	case !n.Nullable:
		return let(n, body)
	}
	return bind(typed.StrictLet, n, n.Type, false, body)
}

func bind(op typed.Op, n *typed.Node, t typed.Type, nullable bool, body func(x *typed.Node) *typed.Node) *typed.Node {
	variable := typed.New(typed.Node{Op: typed.Var, Type: t, Nullable: nullable})
	inner := body(variable)
	if t = inner.Type; op == typed.Transform {
		t = typed.Container(n.Type.Kind, t)
	} else if isNull(inner) {
		return inner
	}
	return typed.New(typed.Node{Op: op, Type: t, Variable: variable, Args: []*typed.Node{n, inner}})
}

// transform applies body to each value of a list or a map.
func transform(n *typed.Node, body func(x *typed.Node) *typed.Node) *typed.Node {
	return bind(typed.Transform, n, n.Type.Element(), true, body)
}

// alwaysFails reports whether n is a chain of calls that starts with one that fails on its constants.
func alwaysFails(n *typed.Node) bool {
	if n.Op != typed.Call || !allConstant(n.Args) {
		return (n.Op == typed.Call || n.Op == typed.Convert) && len(n.Args) > 0 && alwaysFails(n.Args[0])
	}
	env := sqlfn.NewEnv(sqlfn.Delivery{})
	n.Func.Evaluate(env, n.Args)
	return env.Failed()
}

// try is null where operation fails. A failure of n itself stands.
func try(n *typed.Node, operation func(x *typed.Node) *typed.Node) *typed.Node {
	return unlessNull(n, func(x *typed.Node) *typed.Node {
		result := operation(x)
		if !result.CanFail {
			return result
		} else if alwaysFails(result) {
			return null(result.Type)
		}
		return typed.New(typed.Node{Op: typed.Try, Type: result.Type, Args: []*typed.Node{result}})
	})
}
