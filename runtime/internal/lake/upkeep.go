package lake

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cupel-data/cupel/runtime/internal/delta"
	"github.com/cupel-data/cupel/runtime/internal/merge"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// existing returns the latest snapshot of a Delta table, or a Mistake if the lake has none of that name.
func (l *Lake) existing(ctx context.Context, table string) (*delta.Snapshot, error) {
	if store.CheckKey(table) != nil {
		return nil, mistakef("%q is not the name of a table", table)
	}
	s, err := l.Delta(table).Latest(ctx)
	if err != nil || s.Exists() {
		return s, blameTable(err)
	}
	if schema, err := read[tableSchema](ctx, l.store, schemaKey(table, 1)); err != nil {
		return nil, err
	} else if schema != nil && schema.Format != deltaFormat {
		return nil, mistakef("table %s is plain Parquet, whose files cannot be changed all at once; this needs "+
			"`silver.format: delta`", table)
	}
	return nil, mistakef("table %s %w", table, ErrNoTable)
}

// Optimize joins a Delta table's small files into ones of up to about targetBytes. It changes no row.
func (l *Lake) Optimize(ctx context.Context, table string, targetBytes int64, dryRun bool) (delta.Compaction, error) {
	if _, err := l.existing(ctx, table); err != nil {
		return delta.Compaction{}, err
	}
	compression := ""
	for _, model := range l.config.Models.Selected() {
		if model.Silver.Table == table || model.QuarantineTable == table {
			compression = model.Silver.Compression
		}
	}
	done, err := l.Delta(table).Optimize(ctx, delta.OptimizeOptions{
		Writing: l.writing("optimized", compression), TargetBytes: targetBytes, DryRun: dryRun, Now: l.now, Spent: l.closedApps,
	})
	return done, blameTable(err)
}

// Retention says how long a vacuum keeps the files that a table no longer has.
type Retention struct {
	// For is nil for as long as the table says. Anything shorter needs Force.
	For   *time.Duration
	Force bool
}

// Vacuum deletes the files that a Delta table has not had for some time, and returns them.
func (l *Lake) Vacuum(ctx context.Context, table string, retention Retention, dryRun bool) ([]store.Object, error) {
	s, err := l.existing(ctx, table)
	if err != nil {
		return nil, err
	}
	retain := s.Retention()
	if retention.For != nil {
		if *retention.For < retain && !retention.Force && !dryRun {
			return nil, mistakef("table %s keeps removed files for %g hours, and less can break other programs that are "+
				"reading or writing it; add --force if none is", table, retain.Hours())
		}
		retain = *retention.For
	}
	deleted, err := l.Delta(table).Vacuum(ctx, delta.VacuumOptions{
		Retain: retain, DryRun: dryRun, Now: l.config.Now, Claimed: l.claimedByOpenRuns, Private: merge.PrivateFiles,
	})
	return deleted, blameTable(err)
}

// claimedByOpenRuns returns the test for a file of an open run, which keeps its name, and on disk its age, however late
// it is committed. A run that is not open by now has made its commit, or never will.
func (l *Lake) claimedByOpenRuns(ctx context.Context) (func(key string) bool, error) {
	staged, err := l.keysUnder(ctx, stagingDir)
	open := map[string]bool{}
	for key := range staged {
		if parts := strings.Split(key, "/"); len(parts) > 2 {
			open[parts[2]] = true
		}
	}
	return func(key string) bool {
		return slices.ContainsFunc(strings.Split(path.Base(key), "-"), func(part string) bool { return open[part] })
	}, err
}
