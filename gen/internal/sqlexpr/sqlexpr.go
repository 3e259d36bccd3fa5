package sqlexpr

import (
	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

// Scope is what an expression may name. Names match in any case, and an exact match wins.
type Scope struct {
	Fields []Field
	// Captures are the names under _path.
	Captures  []string
	Functions []Function
	// Nesting limits how deeply an expression nests. Zero means 256.
	Nesting int
}

// Field is a column that SQL may read.
type Field struct {
	Name string
	Type column.Type
	// NotNull promises that the field is not null in any row for which the expression is evaluated.
	NotNull bool
}

// Function is a user's Go function.
type Function struct {
	Name    string // in SQL
	Package string // import path
	Func    string // in Go
	Args    []column.Type
	Returns column.Type
}

// Check reports why SQL could not call f: its name is taken or cannot be spelled, or a type cannot be passed.
func (f Function) Check() error { return nil }

// Error is a mistake in an expression.
type Error struct {
	// Offset is the position, in bytes, of the token at fault.
	Offset  int
	Message string
}

// Host is what emitted statements need from the code around them.
type Host struct {
	// Vector names the *column.Vector of Scope.Fields[field]. It should be cheap to evaluate, as should Row and Env.
	Vector func(field int) jen.Code
	// Row names the row's index, an int.
	Row func() jen.Code
	// Env names the *sqlfn.Env.
	Env func() jen.Code
	// Global declares a package-level variable with the given value, and names it. The hint is a word for that name,
	// such as "Pattern" or "Zone". Variables are never changed, so equal values may share one.
	Global func(hint string, value jen.Code) jen.Code
	// Fail returns the statements that report a run-time error. They must evaluate message, a string, exactly once.
	Fail func(message jen.Code) []jen.Code
}

// Expr is a checked expression.
type Expr struct{}

// Compile parses and checks an expression.
func Compile(src string, scope Scope) (*Expr, []Error) {
	return nil, []Error{{Message: "SQL is not built yet"}}
}

// Type returns the type of the result. That of a bare NULL is column.Void.
func (e *Expr) Type() column.Type { return column.Type{} }

// Fields lists the fields that e names, as ascending indexes of Scope.Fields.
func (e *Expr) Fields() []int { return nil }

// IsConstant reports whether e has the same value for every row of every delivery.
func (e *Expr) IsConstant() bool { return false }

// IsPredicate reports whether e is a condition: its type is bool.
func (e *Expr) IsPredicate() bool { return false }

// PseudoColumns lists which of _path, _metadata, _row, _run_id, _loaded_at and _rescued_data e reads.
func (e *Expr) PseudoColumns() []string { return nil }

// ReadsPseudoColumns reports whether e reads any pseudo-column.
func (e *Expr) ReadsPseudoColumns() bool { return len(e.PseudoColumns()) > 0 }

// Nullable reports whether the result can be null, errors aside.
func (e *Expr) Nullable() bool { return true }

// CanFail reports whether evaluating e can end in a run-time error.
func (e *Expr) CanFail() bool { return true }

// AssignTo returns e converted for storing in a field of type t, or says why it cannot be stored there.
func (e *Expr) AssignTo(t column.Type) (*Expr, error) { return e, nil }

// EmitUnless returns statements that evaluate a predicate, and run then if it is FALSE or NULL.
func (e *Expr) EmitUnless(host Host, then ...jen.Code) []jen.Code { return nil }

// EmitStore returns statements that evaluate e and store the result in dst, a *column.Vector of e's type.
func (e *Expr) EmitStore(host Host, dst jen.Code) []jen.Code { return nil }
