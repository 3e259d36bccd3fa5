// Package ir resolves the specs of a models directory into what code is emitted from: typed, checked, and with every
// default filled in. Whatever can be wrong with a model before it meets data is reported here or by package spec, so
// an emitter has no errors of its own to find.
package ir

import (
	"time"

	"github.com/cupel-data/cupel/gen/internal/sqlexpr"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// Model is one resolved model.
type Model struct {
	Name        string
	Description string
	Group       string
	// File is the model's YAML file, with slashes and relative to the models directory.
	File string
	// GoName is the exported name of the record's struct: AisDma.
	GoName string
	// FileStem starts the names of the model's generated files: ais_dma, as in ais_dma_gen.go, ais_dma_gen_test.go and
	// ais_dma.schema.json. With those endings, the go command gives it no special meaning.
	FileStem string
	// Fingerprint changes whenever the model could give other rows or another verdict.
	Fingerprint string

	Match []string
	// Stream is set for a model that reads no files, and so has no Match.
	Stream *Stream
	// Once is set for a backfill, which takes only what its source holds when it is first read.
	Once   bool
	Source Source
	// Fields are the top-level fields in the model's order, omitted ones included.
	Fields []*Field
	// Derived holds the Fields that have an Expr, each after those that it reads.
	Derived []*Field
	// Where holds the filters, all of type bool.
	Where []*Expr
	Rules []Rule
	// Checks always include a MaxRejectedPercent.
	Checks    []Check
	Silver    Silver
	Functions []Function
	// QuarantineTable, if any, holds the rejected rows.
	QuarantineTable string

	// Job is nil unless the records come from other tables.
	Job        *Job
	References []Reference
}

// Field is a top-level field, or a member of a struct.
//
// In a list or a map of flat values, at any depth, the keys from Trim to Ambiguous and Min, Max, Pattern and Enum
// apply to those values, whose type is Leaf. With Split, the text keys apply to the cell before it is cut.
type Field struct {
	Name string
	// Path is the name, after those of the enclosing fields and dots. It starts the field's rule ids.
	Path string
	// Index is the field's position among its siblings.
	Index       int
	Description string
	// GoName is the exported name of the field in its struct.
	GoName string
	Type   column.Type
	// Fields are the members, when Leaf is a struct, and GoStruct then names their Go type: CompanyAddress.
	Fields   []*Field
	GoStruct string

	// From lists the source columns or keys that may feed the field. It is empty exactly when Expr is set.
	From []string
	// Expr derives a top-level field, and has been assigned to Type.
	Expr *Expr

	// Trim and Nulls include the source's.
	Trim    bool
	Nulls   []string
	Case    string // "", "lower" or "upper"
	Mapping map[string]string
	Split   string // the separator, for a list of flat values

	Formats   []string
	Timezone  string // "" is UTC
	Ambiguous string // "", "earliest" or "latest"

	Required bool
	// Default is set on flat fields only, and satisfies the constraints.
	Default *Literal

	Min, Max *Literal
	// MinLength and MaxLength count the characters of a string, the bytes of a binary, or the entries of a list or a
	// map (the outermost one).
	MinLength, MaxLength *int
	// Pattern is a Go regular expression as written; AnchoredPattern is what to compile.
	Pattern string
	Enum    []Literal

	// OnFail is the field's own or, for a member that declares none, its parent's.
	OnFail Action
	// Omit is set on top-level fields only.
	Omit bool
}

// Leaf returns the field's type without the lists and maps around it.
func (f *Field) Leaf() column.Type {
	t := f.Type
	for t.Elem != nil {
		t = *t.Elem
	}
	return t
}

// AnchoredPattern returns Pattern made to match the whole value.
func (f *Field) AnchoredPattern() string { return `^(?:` + f.Pattern + `)$` }

// NeverNull reports whether a loaded record always has a value in this field, given that its parent has one.
func (f *Field) NeverNull() bool { return f.Required }

// Literal is a value written in a model.
type Literal struct {
	// Text is the value as written, for messages.
	Text string
	// Value has the field's Leaf type and one row, which is not null.
	Value *column.Vector
}

// Expr is compiled SQL.
type Expr struct {
	*sqlexpr.Expr
	// SQL is the text as written.
	SQL string
	// Reads holds the top-level fields that the SQL reads, in the model's order.
	Reads []*Field
}

// Action is what happens to a record that violates a rule, or to a file that fails a check.
type Action uint8

// The actions, weakest first.
const (
	Nullify Action = iota
	Warn
	Drop
	Quarantine
	Fail
)

var actionNames = [...]string{Nullify: "nullify", Warn: "warn", Drop: "drop", Quarantine: "quarantine", Fail: "fail"}

// String spells the action as a model does.
func (a Action) String() string { return actionNames[a] }

// Rule is a named condition on a whole record.
type Rule struct {
	Name        string
	Description string
	// Check is of type bool.
	Check *Expr
	// OnFail is never Nullify.
	OnFail Action
}

// CheckKind is the test that a Check makes.
type CheckKind uint8

// The checks.
const (
	MinRows CheckKind = iota
	MaxRows
	MaxRejectedPercent
	Unique
	Fresh
)

// Check judges a whole file.
type Check struct {
	Kind    CheckKind
	Rows    int64         // MinRows and MaxRows
	Percent float64       // MaxRejectedPercent
	Fields  []string      // the key of Unique, or the one stored field of Fresh
	MaxAge  time.Duration // Fresh
	OnFail  Action        // Fail or Warn; for Unique also Drop
}

// Silver says where and how rows are stored.
type Silver struct {
	Table       string
	PartitionBy []string
	Compression string // snappy, zstd, gzip or none
	Format      string // parquet or delta
	Mode        string // append, overwrite, replace_partitions or merge
	Properties  map[string]string
	// ReplaceOtherSources lets replace_partitions wipe rows that came from another path.
	ReplaceOtherSources bool
	Merge               Merge
}

// Function is a user's Go function that SQL may call.
type Function struct {
	Name string
	// Package is the import path, and GoName the exported function in it.
	Package, GoName string
	Args            []column.Type
	Returns         column.Type
}

// Source mirrors impl.Source, which the generator cannot import. The four policies are always set; any other zero
// value means that the key is undeclared.
type Source struct {
	Format     string
	Delimiter  string
	Quote      string
	Escape     string
	Comment    string
	SingleLine bool
	Header     string
	Columns    []string
	SkipRows   int
	Encoding   string
	Decimal    string
	Thousands  string
	Nulls      []string
	Trim       bool
	Records    string

	UnknownColumns string
	MissingColumns string
	OnRedelivery   string
	AfterLoad      string

	Limits Limits
}

// Limits mirrors impl.Limits. Zero means the default.
type Limits struct {
	RecordBytes    int
	Columns        int
	Nesting        int
	ArchiveMembers int
	Expansion      int
}
