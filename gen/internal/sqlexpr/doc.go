// Package sqlexpr compiles a closed subset of Spark SQL's scalar expressions to Go. An expression passes through
// syntax (text to tree), check (names, types, coercions and constants, giving a tree of package typed) and gocode
// (Go statements that call package sqlfn).
//
// # Calling it from an emitter
//
// [Compile] an expression once. Each method that emits returns statements that evaluate it for one row, and that
// belong in a block of their own, usually the body of a loop over rows: they may declare the names v1, v2, ... and
// ok1, ok2, ... They never break, continue or return. Everything else that they name comes from the [Host]. They may
// leave the row, the Env and any vector unused, so the Host should note what was asked for before declaring locals.
//
// A rule or a filter passes only when it is TRUE:
//
//	for row := range rows {
//		<expr.EmitUnless(host, <statements for a row that is FALSE or NULL>)>
//	}
//
// A derived field is converted to its declared type by [Expr.AssignTo], and then stored:
//
//	dst.Resize(rows) // a flat type; for a list, a map or a struct: dst.Reset()
//	for row := range rows {
//		if <the row is not to be evaluated> {
//			dst.Valid[row] = false // for a list, a map or a struct: dst.AppendNull()
//			continue
//		}
//		<expr.EmitStore(host, dst)>
//	}
//
// A flat result sets dst.Valid[row] and the row's value. A nested result is appended as one row, so rows must be
// visited in order, each once.
//
// After a run-time error (overflow, a bad cast, a user's function) the statements of Host.Fail run: instead of those
// given to EmitUnless, or after EmitStore has stored a null.
//
// Each worker has one [sqlfn.Env], from sqlfn.NewEnv, and calls its Reset before every batch. Stored strings and error
// messages may live in its arena, so they last until then.
package sqlexpr
