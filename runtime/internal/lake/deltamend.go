package lake

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/internal/delta"
)

// census says whose rows a Delta table has. A nil one is that of a plain Parquet table, where receipts alone tell.
type census struct {
	*delta.Snapshot
	holdings []delta.Holding
	// runs has the empty id if there are rows of unknown origin.
	runs map[string]bool
}

func (l *Lake) takeCensus(ctx context.Context, model *impl.Model) (*census, error) {
	if !isDelta(model) {
		return nil, nil
	}
	s, err := l.Delta(model.Silver.Table).Latest(ctx)
	c := &census{Snapshot: s, runs: map[string]bool{}}
	if err == nil {
		c.holdings, err = s.Holdings()
	}
	for _, h := range c.holdings {
		for _, o := range h.Origins {
			c.runs[o.Run] = true
		}
	}
	return c, blameTable(err)
}

// skipReplaced marks the deliveries that have lost all their rows to later loads, which their own receipts do not show.
func (l *Lake) skipReplaced(ctx context.Context, p *pass, paths []*reloading) error {
	if !isDelta(p.models[0]) || p.Rebuilds {
		return nil
	}
	// Of a run that is still open, the census may be too early to show the rows.
	isOpen, err := l.claimedByOpenRuns(ctx)
	if err != nil {
		return err
	}
	c, err := l.takeCensus(ctx, p.models[0])
	if err != nil || c.runs[""] {
		return err
	}
	for _, path := range paths {
		for _, h := range path.ledger.holdings {
			if p.hasDone(h) || slices.ContainsFunc(h.runs, func(r receipt) bool { return c.runs[r.ID] || isOpen(r.ID) }) {
				continue
			}
			verdicts, err := l.verdictsOf(ctx, h.runs...)
			if err != nil {
				return err
			}
			h.replaced = len(sharesOf(verdicts)) > 0
			p.skips = p.skips || h.replaced
		}
	}
	return nil
}

// unlessOvertaken returns ErrOvertaken in place of a Mistake that a rival's mending of the same rows may have caused.
func (l *Lake) unlessOvertaken(ctx context.Context, m *mending, cause error) error {
	if m == nil || !IsMistake(cause) {
		return cause
	}
	found, err := l.lookAfter(ctx, place{m.ledger.history, m.ledger.head.Number})
	if found == withdrawn {
		return ErrOvertaken
	}
	return cmp.Or(err, cause)
}

// admitsReload refuses a reload that the table's format rules out.
func (l *Lake) admitsReload(ctx context.Context, model *impl.Model) error {
	schema, err := read[tableSchema](ctx, l.store, schemaKey(model.Silver.Table, 1))
	if err == nil {
		err = l.checkFormat(ctx, model, schema)
	}
	if err == nil && model.Silver.Merge != nil {
		return mistakef("model %s cannot be reloaded: its events were merged into table %s, where those of one file "+
			"cannot be told from the rest; give it a new `silver.table` and load its files there", model.Name, model.Silver.Table)
	}
	return err
}

// planRebuild sees to a pass whose columns the Delta table's files would not fit. A table has one schema for all its
// files, so the pass's first commit must take out every row, and the others must bring them back.
func (l *Lake) planRebuild(ctx context.Context, p *pass, paths []*reloading) error {
	c, err := l.takeCensus(ctx, p.models[0])
	if c == nil || err != nil || p.Rebuilds {
		return err
	}
	var conflicts []string
	appends := true
	for _, model := range p.models {
		d := definitionOf(model)
		d.Relaxes = true
		conflicts, appends = appendNew(conflicts, c.Conflicts(*d)...), appends && model.Silver.Mode == ""
	}
	deliveries := 0
	for _, path := range paths {
		for _, h := range path.due {
			deliveries++
			for _, r := range h.runs {
				delete(c.runs, r.ID)
			}
		}
	}
	var obstacle string
	switch {
	case len(conflicts) == 0:
		return nil
	case len(c.runs) > 0:
		obstacle = "it has rows that this reload would not bring back"
	case deliveries > 1 && (!appends || p.skips):
		obstacle = "some of its loads have replaced others, which a rebuild would undo"
	default:
		p.Rebuilds = deliveries > 1
		return nil
	}
	if rival, err := read[passRecord](ctx, l.store, passKey(p.table, p.Number)); err != nil || rival != nil && !p.begun {
		return cmp.Or(err, errRivalPass)
	}
	return mistakef("table %s would have to be rebuilt, since %s; but %s. Give model %s a new `silver.table` and load "+
		"its files there", p.table, strings.Join(conflicts, "; "), obstacle, p.models[0].Name)
}

// readDeltaKeys visits some fields of the rows that runs have in a Delta table, wherever compaction has put them.
func (l *Lake) readDeltaKeys(ctx context.Context, model *impl.Model, runs []*verdict, fields []impl.Field, visit func([]*column.Vector)) error {
	if model.Silver.Merge != nil {
		if slices.ContainsFunc(model.Checks, func(c impl.Check) bool { return c.Kind == impl.Unique && c.OnFail != impl.Warn }) {
			return mistakef("a replay cannot apply check unique to model %s, whose events are not kept once they are "+
				"merged; make that check `on_fail: warn` for the replay", model.Name)
		}
		return nil
	}
	c, err := l.takeCensus(ctx, model)
	if err != nil {
		return err
	}
	isOwn := func(o delta.Origin) bool {
		return slices.ContainsFunc(runs, func(v *verdict) bool { return v.ID == o.Run })
	}
	var columns delta.Schema
	var part []*column.Vector
	for _, field := range fields {
		columns, part = append(columns, delta.Column{Name: field.Name, Type: field.Type}), append(part, column.NewVector(field.Type))
	}
	for _, h := range c.holdings {
		if !slices.ContainsFunc(h.Origins, isOwn) {
			continue
		}
		err := c.ReadOrigins(ctx, h.File, columns, func(o delta.Origin, vectors []*column.Vector, from, to int) error {
			if !isOwn(o) {
				return nil
			}
			for i, v := range part {
				v.Reset()
				for row := from; row < to; row++ {
					v.AppendRow(vectors[i], row)
				}
			}
			visit(part)
			return nil
		})
		if delta.IsRefusal(err) {
			return feed.Refuse("%s", err.Error())
		} else if err != nil {
			return err
		}
	}
	return nil
}

// rehearseReplay returns a Mistake if a Delta table would refuse a replay whatever its rows, as a dry run must say too.
func (l *Lake) rehearseReplay(ctx context.Context, model *impl.Model, m *mending) error {
	if !isDelta(model) || model.Silver.Mode == mergeEvents {
		return nil
	}
	d := &deltaChange{Mode: model.Silver.Mode, Definition: definitionOf(model), Source: m.ledger.history.ID}
	d.mend(m)
	_, err := l.rehearseCommit(ctx, change{Table: model.Silver.Table, Format: deltaFormat, Delta: d})
	return err
}
