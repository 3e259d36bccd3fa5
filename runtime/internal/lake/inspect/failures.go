package inspect

import (
	"context"
	"errors"
	"slices"

	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/lake/catalog"
	"github.com/cupel-data/cupel/runtime/internal/lake/history"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// withErrored adds the runs, however old, whose sources lie in errored_bronze/.
func withErrored(ctx context.Context, l *lake.Lake, runs []*catalog.Manifest) ([]*catalog.Manifest, error) {
	have := map[catalog.RunName]bool{}
	for _, m := range runs {
		have[catalog.RunName{Model: m.DataSource, ID: m.RunID}] = true
	}
	var older []catalog.RunName
	for object, err := range l.Store.List(ctx, catalog.ErroredDir) {
		if err != nil {
			return nil, err
		}
		if name, _, ok := catalog.SplitRunKey(object.Key); ok && !have[name] && !l.Config.Models.Excludes(name.Model) {
			older, have[name] = append(older, name), true
		}
	}
	found := make([]*catalog.Manifest, len(older))
	err := l.Store.FanOut(ctx, len(older), func(ctx context.Context, i int) (err error) {
		if found[i], err = manifestOf(ctx, l, older[i]); errors.Is(err, store.ErrNotFound) {
			return nil // a folder that no run made
		}
		return err
	})
	runs = append(runs, slices.DeleteFunc(found, func(m *catalog.Manifest) bool { return m == nil })...)
	newestFirst(runs)
	return runs, err
}

// StandingFailures returns those of some runs, given newest first, that failed and have not been made good. Only a
// later delivery does that for a file: a replay, reload or unload works on the bytes that its path had before.
func StandingFailures(ctx context.Context, l *lake.Lake, runs []*catalog.Manifest) ([]*catalog.Manifest, error) {
	type undertaking struct {
		catalog.History
		operation, delivery string
	}
	failed, seen := []*catalog.Manifest{}, map[undertaking]bool{}
	for _, m := range runs {
		// A path is mended even if its model has moved to another table.
		u := undertaking{catalog.HistoryOf(m.DataSource, "", m.InputRawFile), m.Operation, m.DeliveryRunID}
		if m.Status == catalog.Failed && !seen[u] {
			failed = append(failed, m)
		}
		seen[u] = true
	}
	// The run that made it good may be older than any of those given.
	err := l.Store.FanOut(ctx, len(failed), func(ctx context.Context, i int) error {
		good, err := madeGood(ctx, l, failed[i])
		if good {
			failed[i] = nil
		}
		return err
	})
	return slices.DeleteFunc(failed, func(m *catalog.Manifest) bool { return m == nil }), err
}

// madeGood reports whether a run since a failed one has done what that was to do, or left nothing to do it to.
func madeGood(ctx context.Context, l *lake.Lake, failed *catalog.Manifest) (bool, error) {
	h := catalog.HistoryOf(failed.DataSource, failed.Table, failed.InputRawFile)
	head, err := history.Head(ctx, l.Store, h)
	for number := head.Number; number > 0; number-- {
		r, v, err := history.Entry(ctx, l.Store, h, number)
		switch {
		case err != nil || !v.Manifest.StartTimestamp.After(failed.StartTimestamp):
			return false, err
		case failed.Operation == "" && r.Operation == catalog.Delivered, r.Clears,
			r.Delivery == failed.DeliveryRun() && (r.Operation != catalog.Replay || failed.Operation == catalog.Replay):
			return true, nil
		}
	}
	return false, err
}
