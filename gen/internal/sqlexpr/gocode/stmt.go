package gocode

import (
	"slices"

	"github.com/dave/jennifer/jen"
)

type stmtKind uint8

const (
	declareStmt stmtKind = iota // var targets[0] values[0]
	defineStmt                  // targets := values
	assignStmt                  // targets = values
	doStmt                      // values[0]
	ifStmt                      // if values[0] { body } else { otherwise }
	switchStmt                  // switch values[0] { case values[1:]: body }
	forStmt                     // for targets[0] := range values[0] { body }
	hostStmt                    // host
)

type stmt struct {
	kind            stmtKind
	targets, values []*expr
	body, otherwise []stmt
	host            func() []jen.Code
}

var blank = name("_")

// reads is the set of temporaries that the statements still to come will read.
type reads map[*expr]bool

func (r reads) note(exprs []*expr) {
	for _, e := range exprs {
		if e.temporary {
			r[e] = true
		}
		r.note(e.args)
	}
}

// prune walks backwards and drops what nothing reads. Simplifying leaves such variables behind, and Go refuses them.
func (r reads) prune(block []stmt) []stmt {
	var kept []stmt
	for _, s := range slices.Backward(block) {
		if r.keep(&s) {
			r.note(s.values)
			kept = append(kept, s)
		}
	}
	slices.Reverse(kept)
	return kept
}

func (r reads) keep(s *stmt) bool {
	switch s.kind {
	case declareStmt:
		return r[s.targets[0]]
	case defineStmt, assignStmt:
		return r.keepAssignment(s)
	case ifStmt, switchStmt, forStmt:
		s.otherwise, s.body = r.prune(s.otherwise), r.prune(s.body)
		if len(s.body)+len(s.otherwise) == 0 {
			*s = stmt{kind: assignStmt, targets: []*expr{blank}, values: s.values[:1]}
			return s.values[0].effect
		}
		if s.kind == forStmt && !r[s.targets[0]] {
			s.targets = nil
		}
	}
	return true
}

func (r reads) keepAssignment(s *stmt) bool {
	var targets, values []*expr
	paired, wanted := len(s.targets) == len(s.values), false
	for i, target := range s.targets {
		if target.temporary && !r[target] {
			target = blank
		}
		if paired && target == blank && !s.values[i].effect {
			continue
		}
		if paired {
			values = append(values, s.values[i])
		}
		targets, wanted = append(targets, target), wanted || target != blank
		r.note(target.args)
	}
	if s.targets = targets; paired {
		s.values = values
	}
	if !wanted {
		s.kind = assignStmt
	}
	return wanted || slices.ContainsFunc(s.values, func(e *expr) bool { return e.effect })
}

func render(block []stmt) []jen.Code {
	var all []jen.Code
	for _, s := range block {
		if s.kind == hostStmt {
			all = append(all, s.host()...)
		} else {
			all = append(all, s.code())
		}
	}
	return all
}

func (s stmt) code() *jen.Statement {
	if s.kind == ifStmt && len(s.body) == 0 {
		s.values, s.body, s.otherwise = []*expr{not(s.values[0])}, s.otherwise, nil
	}
	targets, values := codes(s.targets), codes(s.values)
	switch s.kind {
	case declareStmt:
		return jen.Var().Add(targets[0], values[0])
	case defineStmt:
		return jen.List(targets...).Op(":=").List(values...)
	case assignStmt:
		return jen.List(targets...).Op("=").List(values...)
	case switchStmt:
		return jen.Switch(values[0]).Block(jen.Case(values[1:]...).Block(render(s.body)...))
	case forStmt:
		if len(targets) == 0 {
			return jen.For(jen.Range().Add(values[0])).Block(render(s.body)...)
		}
		return jen.For(jen.Add(targets[0]).Op(":=").Range().Add(values[0])).Block(render(s.body)...)
	case ifStmt:
		code := jen.If(values[0]).Block(render(s.body)...)
		if len(s.otherwise) == 1 && s.otherwise[0].kind == ifStmt {
			return code.Else().Add(s.otherwise[0].code())
		} else if len(s.otherwise) > 0 {
			return code.Else().Block(render(s.otherwise)...)
		}
		return code
	}
	return jen.Add(values[0])
}
