package lake

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/runtime/internal/delta"
	"github.com/cupel-data/cupel/runtime/internal/merge"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// deltaTable is a Delta table as one command uses it.
type deltaTable struct {
	*delta.Table
	// turn keeps a command's runs from conflicting with one another. Nothing depends on it but speed.
	turn chan struct{}
}

func (l *Lake) deltaTable(table string) *deltaTable {
	t, ok := l.deltaTables.Load(table)
	if !ok {
		t, _ = l.deltaTables.LoadOrStore(table, &deltaTable{delta.Open(l.store, tableDir(table)), make(chan struct{}, 1)})
	}
	return t.(*deltaTable)
}

// Delta returns the log of one of the lake's tables, which need not exist.
func (l *Lake) Delta(table string) *delta.Table { return l.deltaTable(table).Table }

// A run's txn has its name for the application and, for the number, the version that it made.
const appPrefix = "cupel/"

func (r runName) appID() string { return appPrefix + r.String() }

var errClosed = errors.New("the run has been closed")

// commit is step 6 for a Delta table. It returns the run's one commit, whoever made it.
func (l *Lake) commit(ctx context.Context, run runName, c change) (*delta.Commit, error) {
	t := l.deltaTable(c.Table)
	if c.Delta.Merge == nil {
		if err := l.placeAll(ctx, c.Add); err != nil {
			return nil, err
		}
	}
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Each conflict is a rival's progress, so this ends when they do.
	var lostFileAt *int64
	for {
		s, err := t.Latest(ctx)
		if err != nil {
			return nil, blameTable(err)
		}
		if version, found := s.Txn(run.appID()); found {
			made, err := t.ReadCommit(ctx, version)
			if errors.Is(err, store.ErrNotFound) { // so long ago that the log has been cleaned up since
				return &delta.Commit{Version: version}, nil
			}
			return made, err
		}
		// Checkpoints forget the txns of closed runs. So the absence of one counts only if the run is open after that.
		if closed, err := read[closure](ctx, l.store, run.closedKey()); closed != nil || err != nil {
			return nil, cmp.Or(err, errClosed)
		}
		next, err := l.commitOn(ctx, s, run, c)
		switch {
		case err == nil:
			l.checkpoint(ctx, next)
			return next.LastCommit(ctx)
		case isGone(err) && (lostFileAt == nil || *lostFileAt != s.Version): // perhaps vacuumed after a later commit
			lostFileAt = &s.Version
		case !errors.Is(err, delta.ErrConflict):
			return nil, blameTable(err)
		}
	}
}

// commitOn works a change out afresh for one snapshot, and tries to make it the next version.
func (l *Lake) commitOn(ctx context.Context, s *delta.Snapshot, run runName, c change) (*delta.Snapshot, error) {
	p, err := l.planCommit(s, c)
	if err != nil {
		return nil, err
	}
	out := s.Table().NewOutput(l.writing(run.ID, p.Compression))
	if err = p.carryOut(ctx, run, out); err != nil {
		out.Discard(ctx)
		return nil, err
	}
	p.commit.Txns = append(p.commit.Txns, delta.Txn{AppID: run.appID(), Version: s.Version + 1, LastUpdated: l.now().UnixMilli()})
	next, err := p.commit.Commit(ctx)
	if errors.Is(err, delta.ErrConflict) || delta.IsRefusal(err) {
		out.Discard(ctx)
	}
	return next, err
}

func (l *Lake) writing(name, compression string) delta.Writing {
	return delta.Writing{Name: name, Compression: cmp.Or(compression, "snappy"), GroupRows: l.config.BatchSize, Workers: l.config.Workers}
}

// carryOut gives the commit its files.
func (p *commitPlan) carryOut(ctx context.Context, run runName, out *delta.Output) error {
	c := p.commit
	c.Parameters["runId"] = run.ID
	if p.Merge != nil {
		events := make([]string, len(p.add))
		for i, file := range p.add {
			events[i] = file.From
		}
		c.Operation = "MERGE"
		return merge.Apply(ctx, c, out, p.Merge, events)
	}
	if err := c.Drop(ctx, out, p.holdings, p.drops); err != nil {
		return err
	}
	switch {
	case p.Mends == Unload:
		c.Operation = "DELETE"
	case len(c.Remove) > 0 || p.Mode != "" && p.Mends == "":
		c.Parameters["mode"] = "Overwrite"
	default:
		c.Parameters["mode"] = "Append"
	}
	// A rival got in after the gate, when it was too late to fail this run. The rows of both are kept.
	if trespass := p.trespass(); trespass != "" {
		c.Warnings = append(c.Warnings, "not all was replaced: "+trespass)
	}
	for _, staged := range p.add {
		file, err := c.NewFile(staged.To, staged.Partition, staged.Bytes, staged.Stats)
		if err != nil {
			return err
		}
		file.SetOrigins(delta.Origin{Source: p.Source, Run: run.ID, Rows: staged.Rows})
		c.Add = append(c.Add, file)
	}
	return nil
}

// checkpoint only spares readers work, so it cannot fail a run. The next commit tries again.
func (l *Lake) checkpoint(ctx context.Context, s *delta.Snapshot) {
	if err := s.CheckpointIfDue(ctx, l.now(), l.closedApps); err != nil && ctx.Err() == nil {
		l.config.Log.Warn("could not write a checkpoint", "version", s.Version, "error", err)
	}
}

// closedApps returns those of a table's applications that are closed runs.
func (l *Lake) closedApps(ctx context.Context, appIDs []string) ([]string, error) {
	closed := make([]string, len(appIDs))
	err := l.fanOut(ctx, len(appIDs), func(ctx context.Context, i int) error {
		model, id, _ := strings.Cut(strings.TrimPrefix(appIDs[i], appPrefix), "/")
		run := runName{Model: model, ID: id}
		if ours := run.appID() == appIDs[i] && isID(id) && store.CheckKey(model) == nil; !ours {
			return nil
		}
		_, err := l.store.Stat(ctx, run.closedKey())
		if err == nil {
			closed[i] = appIDs[i]
		} else if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		return err
	})
	return slices.DeleteFunc(closed, func(appID string) bool { return appID == "" }), err
}

// committed returns the manifest with what a run's commit did in place of what its verdict foresaw.
func (m Manifest) committed(t *delta.Table, c *delta.Commit) (*Manifest, error) {
	m.TableVersion, m.OutputFiles, m.RemovedFiles = &c.Version, make([]string, len(c.Add)), make([]string, len(c.Remove))
	m.Warnings = slices.Concat(m.Warnings, c.Info.Warnings)
	if m.Warnings == nil {
		m.Warnings = []string{}
	}
	var err error
	m.Metrics.OutputBytes = 0
	for i := 0; i < len(c.Add) && err == nil; i++ {
		m.OutputFiles[i], err = t.Key(c.Add[i].Path)
		m.Metrics.OutputBytes += c.Add[i].Size
	}
	for i, removed := range c.Remove {
		if m.RemovedFiles[i], _ = t.Key(removed.Path); m.RemovedFiles[i] == "" { // it lay outside the table
			m.RemovedFiles[i] = removed.Path
		}
	}
	return &m, err
}
