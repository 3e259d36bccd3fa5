package lake

import (
	"context"
	"errors"
	"strings"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// errUnloaded is the Left of a file that was in the inbox when its rows were taken out.
var errUnloaded = errors.New("it was unloaded; delete it or, to load it again, touch it or name it to `process run`")

// Unload takes the delivery of a run out of its table, with all that was replayed of it. It needs no model.
func (l *Lake) Unload(ctx context.Context, run string, dryRun bool) error {
	return l.mendRun(ctx, run, dryRun, func(named *Manifest, g *ledger) Result {
		h, unloadedBy := g.find(named.deliveryRun()), g.unloadedBy[named.deliveryRun()]
		switch {
		case unloadedBy != "":
			return Result{Staged: "nothing to unload: run " + unloadedBy + " has taken it out"}
		case h == nil:
			return Result{Err: mistakef("the rows of run %s are no longer in the table; those of run %s have taken "+
				"their place", named.RunID, g.clearedBy)}
		case named.Operation == Replay:
			return Result{Err: mistakef("run %s is a replay, whose rows go only with the rest of their delivery; to "+
				"take out all of that, unload run %s", named.RunID, named.DeliveryRunID)}
		}
		m, err := l.newMending(ctx, Unload, g, h)
		if err == nil {
			m.withheld, err = l.lingering(ctx, m)
		}
		if err != nil {
			return Result{Err: err}
		}
		return l.unload(ctx, m, dryRun)
	})
}

func (l *Lake) unload(ctx context.Context, m *mending, dryRun bool) Result {
	model, d := m.namesake(), m.source("")
	removal, err := l.removal(ctx, m)
	var quarantine *change
	if err == nil {
		quarantine, err = l.quarantineRemoval(ctx, m)
	}
	if err = l.unlessOvertaken(ctx, m, err); errors.Is(err, ErrOvertaken) {
		return Result{Left: err}
	} else if err != nil {
		return Result{Err: err}
	}
	if dryRun {
		r := &run{opening: opening{Source: d, Started: l.now()}, model: model}
		return Result{Manifest: m.foresee(r.newVerdict(&plan{}), nil)}
	}
	// There are no records to work on or to judge. The gate is the claim, which only the next receipt can win.
	return l.follow(ctx, model, d, m.ledger.head.Number, func(r *run) Result {
		v := r.newVerdict(&plan{})
		v.Claim, v.Change, v.Quarantine = v.receiptAfter(m.ledger.head), removal, quarantine
		m.amend(v)
		v, err := l.decide(ctx, v)
		if err != nil {
			return Result{Err: err}
		}
		return l.outcome(ctx, v)
	})
}

// removal starts the change that unloads a delivery, if its table allows one.
func (l *Lake) removal(ctx context.Context, m *mending) (change, error) {
	loaded := m.runs[0].Change
	c := change{Table: loaded.Table, Format: loaded.Format}
	if loaded.Delta == nil {
		return c, nil
	}
	if loaded.Delta.Merge != nil {
		return c, mistakef("run %s cannot be unloaded: its events were merged into table %s, which does not keep the rows "+
			"that they replaced; load events with a higher sequence to correct them", m.first.ID, c.Table)
	}
	c.Delta = &deltaChange{Compression: loaded.Delta.Compression, Source: loaded.Delta.Source}
	c.Delta.mend(m)
	_, err := l.rehearseCommit(ctx, c)
	return c, err
}

// namesake stands in for the model of a delivery, where only its name and table matter.
func (m *mending) namesake() *impl.Model {
	return &impl.Model{Name: m.first.Model, Silver: impl.Silver{Table: m.first.Manifest.Table}}
}

// lingering returns the run that answers for the delivery's file, if that is still in the inbox.
func (l *Lake) lingering(ctx context.Context, m *mending) (string, error) {
	if m.first.Source.Follows != nil || !strings.HasPrefix(m.first.Source.Path, inboxDir) {
		return "", nil
	}
	d, err := l.latest(ctx, delivery{Path: m.first.Source.Path})
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	s, err := l.stand(ctx, m.namesake(), d)
	if err != nil || !s.settled(m.namesake(), d) || s.closed.LoadedBy != m.first.ID {
		return "", err
	}
	return s.closed.ID, nil
}

// withheld reports whether a file has only stayed in the inbox since it was unloaded, and so is no new delivery.
func (s standing) withheld(d delivery) bool {
	return !d.Named && s.closed != nil && s.closed.ID == s.head.Withheld
}
