package gocode

import "github.com/cupel-data/cupel/gen/internal/sqlexpr/typed"

// test returns a condition that holds when n is TRUE or, if want is false, when it is FALSE. Asking only that much of
// three-valued logic is what lets it be written with Go's own operators. The caller evaluates the result exactly once.
func (e *emitter) test(n *typed.Node, want bool) *expr {
	switch n.Op {
	case typed.Not:
		return e.test(n.Args[0], !want)
	case typed.And, typed.Or:
		if all := (n.Op == typed.And) == want; !all || !failsAfterNull(n.Args) {
			return e.chain(n.Args, want, all)
		}
	case typed.Coalesce: // with FALSE, it is IS TRUE
		if len(n.Args) == 2 && n.Args[1].Op == typed.Const && n.Args[1].Value == false {
			if want {
				return e.test(n.Args[0], true)
			}
			return not(e.test(n.Args[0], true))
		}
	case typed.Let:
		e.bind(n)
		return e.test(n.Args[1], want)
	}
	x := e.value(n)
	if want {
		return and(x.valid, x.v)
	}
	return and(x.valid, not(x.v))
}

// failsAfterNull reports whether stopping at a null operand could hide a failure: SQL goes on to the next.
func failsAfterNull(operands []*typed.Node) bool {
	nullable := false
	for _, n := range operands {
		if nullable && n.CanFail {
			return true
		}
		nullable = nullable || n.Nullable
	}
	return false
}

// chain tests whether all the operands, or any, have the wanted value, and stops as soon as that is settled.
func (e *emitter) chain(operands []*typed.Node, want, all bool) *expr {
	join, goOn := or, not
	if all {
		join, goOn = and, func(x *expr) *expr { return x }
	}
	var terms, assumed []*expr
	for _, n := range operands {
		var term *expr
		body := e.under(yes, func() { term = e.test(n, want) })
		if len(body) > 0 && len(terms) > 0 {
			sofar := e.define(join(terms...), typed.Bool)
			e.addIf(goOn(sofar), append(body, e.under(yes, func() { e.assign(sofar, term) })...), nil)
			terms = []*expr{sofar}
			continue
		}
		e.block = append(e.block, body...)
		terms, assumed = append(terms, term), append(assumed, goOn(term))
		e.assume(goOn(term), 1)
	}
	for _, condition := range assumed {
		e.assume(condition, -1)
	}
	return join(terms...)
}

// logic emits AND or OR where its value is wanted, null included.
func (e *emitter) logic(n *typed.Node) value {
	if !n.Nullable {
		return value{yes, e.test(n, true)}
	}
	// The result keeps its neutral value, valid or not, until an operand decides it.
	isAnd := n.Op == typed.And
	result := value{v: e.define(constant(isAnd), typed.Bool), valid: e.defineAs("ok", yes)}
	whenNeutral := func(x *expr) *expr {
		if isAnd {
			return x
		}
		return not(x)
	}
	decide := func() {
		e.add(stmt{kind: assignStmt, targets: []*expr{result.v, result.valid}, values: []*expr{constant(!isAnd), yes}})
	}
	undecided := yes
	for _, operand := range n.Args {
		e.branch(undecided, func() {
			x := e.value(operand)
			e.branch(not(x.valid), func() { e.assign(result.valid, no) }, func() { e.branch(not(whenNeutral(x.v)), decide, nil) })
		}, nil)
		undecided = whenNeutral(result.v)
	}
	return result
}
