package lake

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// Derivation is the Input of a job, which says only once it has run how its rows are to change the table.
type Derivation struct {
	Model   *impl.Model
	After   Position
	Version string
	Size    int64
	// Run is as an Input's Open. What it leaves under staging, a folder of the lake, is deleted with the run.
	Run   func(ctx context.Context, staging string) (*Derived, error)
	State func() (json.RawMessage, error)
}

// Derived is what a job made.
type Derived struct {
	Records Records
	// Model is a copy of the job's, with the mode, mapper and checks that suit these records.
	Model *impl.Model
	// Replace takes out all that the job has loaded before.
	Replace bool
	// Partitions, as Hive spells them, are emptied under replace_partitions even if they get no rows.
	Partitions []string
	// Warnings, if set, is asked after the last record.
	Warnings func() []string
}

func jobPath(model *impl.Model) string { return "job:" + model.Name }

// JobPosition reads the last receipt of a job. With settle, it first finishes that run, so that the job's table is as
// the receipt says.
func (l *Lake) JobPosition(ctx context.Context, model *impl.Model, settle bool) (Position, error) {
	position, err := l.Position(ctx, model, jobPath(model))
	if err != nil || !settle || position.Number == 0 {
		return position, err
	}
	result, _ := l.finishIfDecided(ctx, runName{Model: model.Name, ID: position.RunID})
	return position, result.Err
}

// Derive is Deliver for a job.
func (l *Lake) Derive(ctx context.Context, in Derivation) Result {
	d := delivery{Path: jobPath(in.Model), Size: in.Size, Version: in.Version}
	if err := l.admits(ctx, in.Model); err != nil {
		return Result{Path: d.Path, Err: err}
	}
	model := new(impl.Model)
	*model = *in.Model
	return l.follow(ctx, model, d, in.After.Number, func(r *run) Result {
		r.supplier = &supplier{state: in.State}
		r.supplier.open = func(ctx context.Context) (Records, error) {
			derived, err := in.Run(ctx, r.stagingDir())
			if err != nil {
				return nil, err
			}
			*model, r.supplier.replaces, r.supplier.partitions = *derived.Model, derived.Replace, derived.Partitions
			r.supplier.lateWarnings = derived.Warnings
			return derived.Records, nil
		}
		return l.advance(ctx, r, false)
	})
}

// Mistakef returns a Mistake.
func Mistakef(format string, args ...any) error { return mistakef(format, args...) }

// ParquetFiles lists the Parquet files that an engine has finished writing under a folder.
func (l *Lake) ParquetFiles(ctx context.Context, dir string) (files []TableFile, err error) {
	for object, err := range l.store.List(ctx, dir) {
		if err != nil {
			return nil, err
		}
		name := strings.TrimPrefix(object.Key, dir)
		if path.Ext(name) == ".parquet" && !strings.ContainsAny(name[:1], "._") {
			files = append(files, TableFile{Key: object.Key, Size: object.Size, Rows: -1})
		}
	}
	return files, nil
}

// PartitionValue returns, as a vector of one row, the value that a partition column has in a file.
func (s *Snapshot) PartitionValue(file TableFile, field impl.Field) (*column.Vector, error) {
	at := slices.Index(s.PartitionBy, field.Name)
	if at < 0 {
		return nil, mistakef("table %s is not partitioned by %s, as its model is", s.Table, field.Name)
	}
	return partitionValue(field.Type, file.Partition[at])
}

// Dir is the table's folder.
func (s *Snapshot) Dir() string { return tableDir(s.Table) }

// Fields returns the table's columns for Scan. Stored schemas only spell types, so a nested column is left out unless
// one of the models has it. The models' columns that the table has yet to get come last.
func (s *Snapshot) Fields(models []*impl.Model) (fields []impl.Field) {
	var declared []impl.Field
	for _, model := range models {
		if model.Silver.Table == s.Table {
			declared = append(declared, model.Fields...)
		}
	}
	for _, c := range s.Columns {
		t := flatType(c.Type)
		if i := slices.IndexFunc(declared, func(f impl.Field) bool { return f.Type.String() == c.Type }); i >= 0 {
			t = declared[i].Type
		}
		if t.Kind != column.Void {
			fields = append(fields, impl.Field{Name: c.Name, Type: t})
		}
	}
	for _, f := range declared {
		if !f.Omit && !slices.ContainsFunc(fields, func(g impl.Field) bool { return strings.EqualFold(f.Name, g.Name) }) {
			fields = append(fields, impl.Field{Name: f.Name, Type: f.Type})
		}
	}
	return fields
}

// FilesOf returns a test for whether a file of a table was written by one of a model's runs.
func (l *Lake) FilesOf(ctx context.Context, model *impl.Model) (func(TableFile) bool, error) {
	verdicts, err := l.keysUnder(ctx, path.Dir(runName{Model: model.Name}.verdictKey())+"/")
	return func(file TableFile) bool {
		id, _, _ := strings.Cut(strings.TrimPrefix(path.Base(file.Key), "part-"), "-")
		return verdicts[runName{Model: model.Name, ID: id}.verdictKey()]
	}, err
}
