package lake

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/cupel-data/cupel/runtime/internal/registry"
	"github.com/cupel-data/cupel/runtime/internal/rejected"
	"github.com/cupel-data/cupel/runtime/internal/store"
	"github.com/cupel-data/cupel/runtime/internal/store/locate"
)

// OpenToRead returns a lake that exists, for a caller that writes nothing. Tables can be read without models.
func OpenToRead(ctx context.Context, location string, models *registry.Selection) (*Lake, error) {
	s, err := locate.Lake(ctx, location, false)
	if err != nil {
		return nil, blameLocation(err)
	}
	return New(s, Config{Models: models}), nil
}

// Rejected yields the records in a run's error files, in order. An error ends it.
func (l *Lake) Rejected(ctx context.Context, m *Manifest) iter.Seq2[rejected.Record, error] {
	return func(yield func(rejected.Record, error) bool) {
		files, err := l.errorFiles(ctx, m)
		for more := true; more && err == nil && len(files) > 0; files = files[1:] {
			more, err = l.yieldRejected(ctx, files[0], yield)
		}
		if err != nil {
			yield(rejected.Record{}, err)
		}
	}
}

func (l *Lake) yieldRejected(ctx context.Context, object store.Object, yield func(rejected.Record, error) bool) (bool, error) {
	file, err := l.store.Open(ctx, object)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for record, err := range rejected.Read(file, object.Size) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return false, fmt.Errorf("%s: %w", l.URL(object.Key), err)
		}
		if !yield(record, nil) {
			return false, nil
		}
	}
	return true, nil
}

// Sequel says what has become of a loaded run's delivery since, or returns "" if the run is still the last word on it.
func (l *Lake) Sequel(ctx context.Context, m *Manifest) (string, error) {
	if m.Status != Loaded {
		return "", nil
	}
	g, err := l.readLedger(ctx, historyOf(m.DataSource, m.Table, m.InputRawFile))
	if err != nil {
		return "", err
	}
	h, unloadedBy := g.find(m.deliveryRun()), g.unloadedBy[m.deliveryRun()]
	switch {
	case unloadedBy != "":
		return "run " + unloadedBy + " has since unloaded this delivery", nil
	case h == nil && g.clearedBy != "":
		return "run " + g.clearedBy + " has since replaced this delivery", nil
	case h == nil || h.runs[len(h.runs)-1].ID == m.RunID:
		return "", nil
	}
	latest := h.runs[len(h.runs)-1]
	return fmt.Sprintf("run %s has since %sed this delivery, and has what is still rejected", latest.ID, latest.Operation), nil
}

// Finished returns the manifests of the runs that finished last, newest first: at most so many, and none from before
// since. more is set if only their number left others out.
func (l *Lake) Finished(ctx context.Context, since time.Time, most int) (manifests []*Manifest, more bool, err error) {
	runs, err := l.closedRuns(ctx, "")
	runs = slices.DeleteFunc(runs, func(r closedRun) bool { return r.closed.Add(time.Second).Before(since) })
	for err == nil && len(runs) > 0 && len(manifests) < most {
		// A store's clock may count whole seconds, so the manifests settle the order within the last of them.
		n := min(most-len(manifests), len(runs))
		for edge := runs[n-1].closed; n < len(runs) && runs[n].closed.Equal(edge); {
			n++
		}
		batch := make([]*Manifest, n)
		err = l.fanOut(ctx, n, func(ctx context.Context, i int) (err error) {
			batch[i], err = l.manifestOf(ctx, runs[i].runName)
			return err
		})
		batch = slices.DeleteFunc(batch, func(m *Manifest) bool { return m == nil || m.EndTimestamp.Before(since) })
		manifests, runs = append(manifests, batch...), runs[n:]
	}
	newestFirst(manifests)
	return manifests[:min(most, len(manifests))], len(runs) > 0 || len(manifests) > most, err
}

func newestFirst(manifests []*Manifest) {
	slices.SortStableFunc(manifests, func(a, b *Manifest) int { return b.EndTimestamp.Compare(a.EndTimestamp) })
}
