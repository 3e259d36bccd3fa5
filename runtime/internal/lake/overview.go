package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cupel-data/cupel/internal/english"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// Overview is what in a lake may need a person, and what happened last.
type Overview struct {
	Waiting []WaitingFile `json:"waiting"`
	Open    []OpenRun     `json:"open"`
	// Failed has the last run of each source path that failed and has not been loaded since, newest first.
	Failed []*Manifest `json:"failed"`
	Recent []*Manifest `json:"recent"`
	// Searched is the number of runs among which Failed was sought, if the lake has older ones too.
	Searched int `json:"-"`
}

// WaitingFile is a file in the inbox that has no run.
type WaitingFile struct {
	Path     string    `json:"path"`
	Model    string    `json:"data_source,omitempty"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
	// Problem says why no run will load it.
	Problem string `json:"problem,omitempty"`
}

// OpenRun is a run that is under way or was interrupted; a lake has no locks by which to tell.
type OpenRun struct {
	runName
	Path    string    `json:"input_raw_file"`
	Started time.Time `json:"start_timestamp,omitzero"`
	// State says how far it has come, and what takes it further.
	State string `json:"state"`
}

// failuresLookBack is how many runs are searched for failures that leave no file in errored_bronze/: those of named
// files, streams, jobs and mends.
const failuresLookBack = 500

// Overview describes the lake with so many recent runs. It writes nothing.
func (l *Lake) Overview(ctx context.Context, recent int) (*Overview, error) {
	o := &Overview{}
	var err error
	if o.Open, err = l.openRuns(ctx); err != nil {
		return nil, err
	}
	if o.Waiting, err = l.waitingFiles(ctx, o.Open); err != nil {
		return nil, err
	}
	runs, more, err := l.Finished(ctx, time.Time{}, max(recent, failuresLookBack))
	if err != nil {
		return nil, err
	} else if more {
		o.Searched = len(runs)
	}
	o.Recent = append([]*Manifest{}, runs[:min(recent, len(runs))]...)
	if runs, err = l.withErrored(ctx, runs); err != nil {
		return nil, err
	}
	o.Failed, err = l.StandingFailures(ctx, runs)
	return o, err
}

func (l *Lake) openRuns(ctx context.Context) ([]OpenRun, error) {
	staged, err := l.survey(ctx)
	if err != nil {
		return nil, err
	}
	open := make([]OpenRun, len(staged))
	err = l.fanOut(ctx, len(staged), func(ctx context.Context, i int) (err error) {
		open[i], err = l.describeOpen(ctx, staged[i])
		return err
	})
	slices.SortStableFunc(open, func(a, b OpenRun) int { return a.Started.Compare(b.Started) })
	return open, err
}

func (l *Lake) describeOpen(ctx context.Context, s *stagedRun) (OpenRun, error) {
	r := OpenRun{runName: s.runName}
	c, err := l.examine(ctx, s)
	if c.opening != nil {
		r.Path, r.Started = c.opening.Source.Path, c.opening.Started
	} else if c.verdict != nil && c.verdict.Manifest != nil {
		r.Path, r.Started = c.verdict.Source.Path, c.verdict.Manifest.StartTimestamp
	}
	switch model, known := l.config.Models.Lookup(s.Model); {
	case err != nil:
	case c.verdict != nil:
		r.State = "decided; `run` or `load` finishes it"
	case c.hopeless != nil:
		r.State = fmt.Sprintf("%v; `run` or `load` abandons it", c.hopeless)
	case !known:
		r.State = "this program has no such model"
	default:
		var best headway
		best, err = l.bestPlan(ctx, s, model.Fingerprint)
		r.State = best.describe(len(s.plans) > 0)
	}
	return r, err
}

func (p headway) describe(hasPlans bool) string {
	switch {
	case p.plan == nil && hasPlans:
		return errOtherModel.Error()
	case p.plan == nil:
		return "being read; if its process has ended, run that command again"
	case len(p.pending) > 0:
		return fmt.Sprintf("%d of %s done; `bronze` does the rest", p.Chunks-len(p.pending), english.Count(p.Chunks, "chunk"))
	}
	return "all chunks done; `load` publishes it"
}

// waitingFiles lists the inbox, oldest first, less the files that have an open run or are kept there once loaded.
func (l *Lake) waitingFiles(ctx context.Context, open []OpenRun) ([]WaitingFile, error) {
	files, jobs := []WaitingFile{}, []job(nil)
	for object, err := range l.store.List(ctx, inboxDir) {
		if err != nil && object.Key == "" {
			return nil, err
		}
		file := WaitingFile{Path: object.Key, Size: object.Size, Modified: object.ModTime.UTC()}
		j, result := l.inboxJob(ctx, object, err)
		if problem := cmp.Or(result.Left, result.Err); problem != nil {
			file.Problem = problem.Error()
		} else if j.model == nil {
			continue
		}
		files, jobs = append(files, file), append(jobs, j)
	}
	isOpen := map[runName]bool{}
	for _, r := range open {
		isOpen[r.runName] = true
	}
	err := l.fanOut(ctx, len(jobs), func(ctx context.Context, i int) error {
		model, d := jobs[i].model, jobs[i].source
		if model == nil {
			return nil
		}
		files[i].Model = model.Name
		switch s, err := l.stand(ctx, model, d); {
		case err != nil:
			return err
		case s.withheld(d):
			files[i].Problem = errUnloaded.Error()
		case isOpen[s.next] || s.settled(model, d) && routeOf(s.closed.runName, d, s.closed.Status, model.Source.AfterLoad).stays():
			files[i] = WaitingFile{}
		}
		return nil
	})
	files = slices.DeleteFunc(files, func(f WaitingFile) bool { return f.Path == "" })
	slices.SortStableFunc(files, func(a, b WaitingFile) int { return a.Modified.Compare(b.Modified) })
	return files, err
}

// withErrored adds the runs, however old, whose sources lie in errored_bronze/.
func (l *Lake) withErrored(ctx context.Context, runs []*Manifest) ([]*Manifest, error) {
	have := map[runName]bool{}
	for _, m := range runs {
		have[runName{m.DataSource, m.RunID}] = true
	}
	var older []runName
	for object, err := range l.store.List(ctx, erroredDir) {
		if err != nil {
			return nil, err
		}
		parts := strings.Split(strings.TrimPrefix(object.Key, erroredDir), "/")
		if len(parts) < 3 || !isID(parts[1]) || l.config.Models.Excludes(parts[0]) {
			continue
		}
		if name := (runName{parts[0], parts[1]}); !have[name] {
			older, have[name] = append(older, name), true
		}
	}
	found := make([]*Manifest, len(older))
	err := l.fanOut(ctx, len(older), func(ctx context.Context, i int) (err error) {
		if found[i], err = l.manifestOf(ctx, older[i]); errors.Is(err, store.ErrNotFound) {
			return nil // a folder that no run made
		}
		return err
	})
	runs = append(runs, slices.DeleteFunc(found, func(m *Manifest) bool { return m == nil })...)
	newestFirst(runs)
	return runs, err
}

// StandingFailures returns those of some runs, given newest first, that failed and have not been made good. Only a
// later delivery does that for a file: a replay, reload or unload works on the bytes that its path had before.
func (l *Lake) StandingFailures(ctx context.Context, runs []*Manifest) ([]*Manifest, error) {
	type undertaking struct {
		history
		operation, delivery string
	}
	failed, seen := []*Manifest{}, map[undertaking]bool{}
	for _, m := range runs {
		// A path is mended even if its model has moved to another table.
		u := undertaking{historyOf(m.DataSource, "", m.InputRawFile), m.Operation, m.DeliveryRunID}
		if m.Status == Failed && !seen[u] {
			failed = append(failed, m)
		}
		seen[u] = true
	}
	// The run that made it good may be older than any of those given.
	err := l.fanOut(ctx, len(failed), func(ctx context.Context, i int) error {
		good, err := l.madeGood(ctx, failed[i])
		if good {
			failed[i] = nil
		}
		return err
	})
	return slices.DeleteFunc(failed, func(m *Manifest) bool { return m == nil }), err
}

// madeGood reports whether a run since a failed one has done what that was to do, or left nothing to do it to.
func (l *Lake) madeGood(ctx context.Context, failed *Manifest) (bool, error) {
	h := historyOf(failed.DataSource, failed.Table, failed.InputRawFile)
	head, err := l.head(ctx, h)
	for number := head.Number; number > 0; number-- {
		r, v, err := l.entry(ctx, h, number)
		switch {
		case err != nil || !v.Manifest.StartTimestamp.After(failed.StartTimestamp):
			return false, err
		case failed.Operation == "" && r.Operation == delivered, r.Clears,
			r.Delivery == failed.deliveryRun() && (r.Operation != Replay || failed.Operation == Replay):
			return true, nil
		}
	}
	return false, err
}
