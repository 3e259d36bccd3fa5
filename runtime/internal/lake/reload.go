package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// reloading is one source path's part in a reload.
type reloading struct {
	model  *impl.Model
	ledger *ledger
	// due are the deliveries to load again, each with the place where its bytes were found.
	due     []*holding
	sources []delivery
}

// Reload loads again every delivery of a model that is in its table, each in place of its own earlier rows. If the
// table refuses the model's schema, it takes that schema. Nothing is changed unless every source is at hand.
func (l *Lake) Reload(ctx context.Context, name string, dryRun bool) error {
	model, known := l.config.Models.Lookup(name)
	if !known {
		return mistakef("this program has no model %s", name)
	}
	err := l.admitsReload(ctx, model)
	if err == nil {
		err = l.tidyUnless(ctx, dryRun)
	}
	if err == nil {
		err = l.reload(ctx, model, dryRun)
	}
	for try := 1; try < maxTries && errors.Is(err, errRivalPass); try++ {
		err = l.reload(ctx, model, dryRun)
	}
	return err
}

func (l *Lake) reload(ctx context.Context, model *impl.Model, dryRun bool) error {
	p, err := l.nextPass(ctx, model)
	if err != nil {
		return err
	}
	p.readOnly = dryRun
	paths, err := l.dueIn(ctx, p, nil)
	if err == nil {
		err = l.planRebuild(ctx, p, paths)
	}
	switch {
	case err != nil:
		return err
	case dryRun:
		l.announce(p, "would take")
		return l.reloadAll(ctx, p, paths, true, func(Result) bool { return true })
	case len(paths) == 0 && !p.begun && p.schema == nil:
		return nil
	case p.schema != nil:
		// A file that failed halfway through would leave the table with two schemas for good.
		if err := l.rehearseAll(ctx, p, paths); err != nil {
			return err
		}
	}
	if err := l.beginPass(ctx, p); err != nil {
		return err
	}
	l.announce(p, "takes")
	return l.completePass(ctx, p, paths)
}

func (l *Lake) announce(p *pass, takes string) {
	if p.schema != nil {
		l.report(Result{Path: tableDir(p.table), Staged: fmt.Sprintf("the table %s the new schema of %s",
			takes, strings.Join(p.modelNames(), " and "))})
	}
}

func (l *Lake) rehearseAll(ctx context.Context, p *pass, paths []*reloading) error {
	var faults []error
	err := l.reloadAll(ctx, p, paths, true, func(result Result) bool {
		switch {
		case result.Err != nil:
			faults = append(faults, fmt.Errorf("%s: %w", result.Path, result.Err))
		case result.Manifest != nil && result.Manifest.Status == Failed:
			faults = append(faults, mistakef("%s would fail, so table %s keeps its schema; correct the model, or unload "+
				"run %s: %s", result.Path, p.table, result.Manifest.DeliveryRunID, result.Manifest.Error))
		}
		return false
	})
	return errors.Join(append(faults, err)...)
}

// completePass reloads the paths, and marks the pass done unless the next command is to go on with it.
func (l *Lake) completePass(ctx context.Context, p *pass, paths []*reloading) error {
	complete := true
	note := func(result Result) bool {
		failed := result.Manifest != nil && result.Manifest.Status == Failed
		complete = complete && result.Err == nil && (!failed || !p.Reshapes)
		return true
	}
	if err := l.reloadAll(ctx, p, paths, false, note); err != nil {
		return err
	}
	// This also abandons what an interrupted try has left, and finishes what a rival has decided meanwhile.
	if err := l.Recover(ctx); err != nil || !complete {
		return err
	}
	if p.Reshapes { // so rows that came in the old schema while this went on must be reloaded too
		late, err := l.dueIn(ctx, p, func(model *impl.Model, v *verdict) bool {
			return v.Manifest.ModelFingerprint != model.Fingerprint
		})
		if err == nil {
			err = l.reloadAll(ctx, p, late, false, note)
		}
		if err != nil || !complete {
			return err
		}
	}
	return l.endPass(ctx, p)
}

// reloadAll does the paths side by side, and each one's deliveries in order. It shows each result to see, one at a
// time, and reports it if see says so.
func (l *Lake) reloadAll(ctx context.Context, p *pass, paths []*reloading, dryRun bool, see func(Result) bool) error {
	var mu sync.Mutex
	size := func(i int) (bytes int64) {
		for _, d := range paths[i].sources {
			bytes += d.Size
		}
		return bytes
	}
	return l.metered(ctx, len(paths), size, func(ctx context.Context, i int) Result {
		for j, h := range paths[i].due {
			result := l.reloadOne(ctx, p, paths[i], h, paths[i].sources[j], dryRun)
			mu.Lock()
			shown := see(result)
			mu.Unlock()
			switch {
			case shown && result.Err != nil:
				return result
			case shown:
				l.report(result)
			}
		}
		return Result{}
	})
}

func (l *Lake) reloadOne(ctx context.Context, p *pass, path *reloading, h *holding, file delivery, dryRun bool) Result {
	model, g := path.model, path.ledger
	return l.mendFrom(ctx, g, p.readOnly, func() Result {
		if g.find(h.delivered.ID) == nil || p.hasDone(h) { // a rival has seen to it
			return Result{}
		}
		m, err := l.newMending(ctx, Reload, g, h)
		if err != nil {
			return Result{Err: err}
		}
		m.pass, m.rebuilds = p.Number, p.Rebuilds
		open := func(ctx context.Context) (Records, error) {
			records, err := l.openFile(ctx, file, feed.Request{Source: model.Source, Fields: model.Fields})
			if isGone(err) {
				return nil, mistakef("%s was changed or removed during the reload; put it back and reload again", file.location())
			}
			return records, err
		}
		return l.mendWith(ctx, model, m.source(file.location()), &supplier{mending: m, open: open}, dryRun)
	})
}

// dueIn finds the deliveries that a pass has still to reload, and their sources. If only is set, it chooses among them
// by the verdict that last loaded each. Every source that is gone is a Mistake of its own.
func (l *Lake) dueIn(ctx context.Context, p *pass, only func(*impl.Model, *verdict) bool) ([]*reloading, error) {
	var paths []*reloading
	for _, model := range p.models {
		ledgers, err := l.ledgersOf(ctx, model.Name, p.table)
		if err != nil {
			return nil, err
		}
		for _, g := range ledgers {
			paths = append(paths, &reloading{model: model, ledger: g})
		}
	}
	if err := l.skipReplaced(ctx, p, paths); err != nil {
		return nil, err
	}
	gone := make([][]error, len(paths))
	err := l.fanOut(ctx, len(paths), func(ctx context.Context, i int) error {
		path := paths[i]
		for _, h := range slices.DeleteFunc(slices.Clone(path.ledger.holdings), p.hasDone) {
			if h.replaced {
				continue
			}
			if only != nil {
				loaded, err := mustRead[verdict](ctx, l.store, h.runs[0].verdictKey())
				if err != nil {
					return err
				} else if !only(path.model, loaded) {
					continue
				}
			}
			switch file, err := l.findAgain(ctx, h); {
			case errors.Is(err, errNoFile): // and so would be each of a stream's many
				gone[i] = append(gone[i], err)
				return nil
			case IsMistake(err):
				gone[i] = append(gone[i], err)
			case err != nil:
				return err
			default:
				path.due, path.sources = append(path.due, h), append(path.sources, file)
			}
		}
		return nil
	})
	if err == nil {
		err = errors.Join(slices.Concat(gone...)...)
	}
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path *reloading) bool { return len(path.due) == 0 })
	slices.SortFunc(paths, func(a, b *reloading) int { return strings.Compare(a.ledger.head.Path, b.ledger.head.Path) })
	return paths, nil
}

// ledgersOf returns the ledgers of the paths from which a model has rows in a table.
func (l *Lake) ledgersOf(ctx context.Context, model, table string) ([]*ledger, error) {
	var histories []history
	dir := receiptsDir + "paths/" + model + "/"
	for object, err := range l.store.List(ctx, dir) {
		if err != nil {
			return nil, err
		}
		id, _, _ := strings.Cut(strings.TrimPrefix(object.Key, dir), ".")
		if h := (history{Model: model, ID: id}); object.Key == h.receiptKey(1) {
			histories = append(histories, h)
		}
	}
	ledgers := make([]*ledger, len(histories))
	group, groupCtx := errgroup.WithContext(ctx) // not fanOut, which readLedger needs
	group.SetLimit(maxRequests)
	for i, h := range histories {
		group.Go(func() (err error) {
			ledgers[i], err = l.readLedger(groupCtx, h)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(ledgers, func(g *ledger) bool {
		return len(g.holdings) == 0 || g.history != historyOf(model, table, g.head.Path)
	}), nil
}

var errNoFile = errors.New("its records came from no file, so there is nothing to reload them from")

// findAgain returns a file that has a delivery's bytes: where its run left it, or where a duplicate's did, or where it
// was delivered.
func (l *Lake) findAgain(ctx context.Context, h *holding) (delivery, error) {
	first, err := mustRead[verdict](ctx, l.store, h.delivered.verdictKey())
	if err != nil {
		return delivery{}, err
	}
	if first.Source.Follows != nil {
		return delivery{}, mistakef("%s: %w; give model %s a new `silver.table` to load them afresh",
			first.Source.Path, errNoFile, first.Model)
	}
	kept := first.route().to
	file, fault := l.withDigest(ctx, first, kept)
	for _, r := range slices.Backward(h.duplicates) {
		if !isGone(fault) {
			break
		}
		again, err := mustRead[verdict](ctx, l.store, r.verdictKey())
		if err != nil {
			return delivery{}, err
		}
		if file, err = l.withDigest(ctx, first, again.route().to); !isGone(err) {
			fault = err
		}
	}
	if isGone(fault) && kept != first.Source.Path {
		if file, err = l.withDigest(ctx, first, first.Source.Path); !isGone(err) {
			fault = err
		}
	}
	if !isGone(fault) {
		return file, fault
	}
	what := "is gone from " + kept
	if kept == "" {
		what = "was deleted under `after_load: delete`"
	} else if errors.Is(fault, store.ErrChanged) {
		what = "has other bytes now at " + kept
	}
	return delivery{}, mistakef("cannot reload %s: the source of run %s %s; put the same bytes back, or take its rows "+
		"out with `process unload %[2]s`", first.Source.Path, first.ID, what)
}

// withDigest returns the file at a location if it has the bytes of a verdict's source, and otherwise an error that
// isGone.
func (l *Lake) withDigest(ctx context.Context, v *verdict, location string) (delivery, error) {
	if location == "" {
		return delivery{}, store.ErrNotFound
	}
	d, err := l.latest(ctx, delivery{Path: v.Source.Path, Alias: v.Source.Alias, Location: location})
	if err != nil {
		return d, err
	}
	if d.Size != v.Source.Size {
		return d, store.ErrChanged
	}
	digest, err := l.digestOf(ctx, d)
	if err == nil && digest != v.Manifest.Digest {
		err = store.ErrChanged
	}
	return d, err
}
