package lake

import (
	"context"
	"fmt"

	"github.com/cupel-data/cupel/runtime/internal/pipeline"
)

// A quarantine table shows the records that are rejected at present. A run changes it by a second commit in step 6,
// which like the first is in the verdict, is put in order by the run's receipt, and carries the run as its txn.

// quarantinedFile is a chunk's rejected records as rows of that table.
type quarantinedFile struct {
	Key string `json:"path"`
	contents
}

// gateQuarantine gives a verdict its change to the quarantine table, if it needs one. replaces says that the run takes
// the place of all that its path has delivered.
func (l *Lake) gateQuarantine(ctx context.Context, r *run, v *verdict, chunks []*chunkMetadata, replaces bool) error {
	model := pipeline.QuarantineModel(r.model)
	if model == nil || v.Outcome != Loaded {
		return nil
	}
	c := &change{Table: model.Silver.Table, Format: deltaFormat, Delta: &deltaChange{
		Definition: definitionOf(model), Compression: model.Silver.Compression,
		Source: identify(r.History.Model, r.History.ID), UndoSource: replaces,
	}}
	for i, chunk := range chunks {
		if file := chunk.Quarantined; file != nil {
			to := silverKey(c.Table, "", v.ID, i, len(chunks))
			c.Add = append(c.Add, dataFile{staged: staged{file.Key, to, file.Bytes}, Rows: file.Rows, Stats: file.Stats})
		}
	}
	if m := r.mending(); m != nil {
		c.Delta.Undo = m.quarantined(c.Table)
		c.Delta.Afresh = m.operation == Reload && len(c.Delta.Undo) > 0
	}
	// A run with nothing to change still makes the table, so that a query finds it empty rather than missing.
	if s, err := l.Delta(c.Table).Latest(ctx); err != nil {
		return blameTable(err)
	} else if s.Exists() && len(c.Add) == 0 && len(c.Delta.Undo) == 0 && !replaces {
		return nil
	}
	if _, err := l.rehearseCommit(ctx, *c); IsMistake(err) {
		return fmt.Errorf("model %s needs another `silver.quarantine_table`, or this one deleted: %w", model.Name, err)
	} else if err != nil {
		return err
	}
	v.Quarantine = c
	return nil
}

// quarantined returns the rows that the delivery has in a quarantine table. Each mending takes out those of the run
// before it, so they are all the latest run's.
func (m *mending) quarantined(table string) []share {
	latest := m.latest()
	if latest.Quarantine == nil || latest.Quarantine.Table != table {
		return nil
	}
	return sharesOf([]*verdict{{runName: latest.runName, Change: *latest.Quarantine}})
}

// quarantineRemoval returns the change that takes an unloaded delivery out of its quarantine table, or nil.
func (l *Lake) quarantineRemoval(ctx context.Context, m *mending) (*change, error) {
	added := m.latest().Quarantine
	if added == nil || len(added.Add) == 0 {
		return nil, nil
	}
	if s, err := l.Delta(added.Table).Latest(ctx); err != nil || !s.Exists() {
		return nil, blameTable(err)
	}
	c := &change{Table: added.Table, Format: deltaFormat, Delta: &deltaChange{
		Compression: added.Delta.Compression, Source: added.Delta.Source, Mends: Unload, Undo: m.quarantined(added.Table),
	}}
	_, err := l.rehearseCommit(ctx, *c)
	return c, err
}
