package lake

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/cupel-data/cupel/runtime/internal/store"
)

// Run finishes the runs that are decided, and then loads the named files or, with none, the inbox. What became of each
// file goes to Config.Report; an error means that the command as a whole could not go on.
func (l *Lake) Run(ctx context.Context, files []string) error {
	jobs, err := l.namedJobs(ctx, files)
	if err != nil {
		return err
	}
	recovered, err := l.recover(ctx, len(files) == 0)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		if jobs, err = l.inboxJobs(ctx, l.report); err != nil {
			return err
		}
	}
	return l.deliverAll(ctx, jobs, false, recovered)
}

func (l *Lake) deliverAll(ctx context.Context, jobs []job, staged bool, recovered map[runName]*Manifest) error {
	sizes := make([]int64, len(jobs))
	for i, j := range jobs {
		sizes[i] = j.source.Size
	}
	l.config.Meter.Expect(sizes...)
	lanes := lanesOf(jobs, func(j job) string { return orderedTable(j.model) })
	return l.sideBySide(ctx, len(lanes), func(ctx context.Context, i int) Result {
		return inOrder(l, lanes[i], func(j job) delivery { return j.source }, func(j job) (Result, bool) {
			ctx, end := l.config.Meter.Begin(ctx, j.source.Size)
			defer end()
			result := l.deliver(ctx, j, staged, recovered)
			result.Path = j.source.Path
			return result, result.Err != nil
		})
	})
}

// recover tidies every run in staging, and returns the manifests of those that it finished. A command that names its
// files is not answerable for other runs, and only logs them.
func (l *Lake) recover(ctx context.Context, answerable bool) (map[runName]*Manifest, error) {
	runs, err := l.survey(ctx)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	recovered := map[runName]*Manifest{}
	return recovered, l.sideBySide(ctx, len(runs), func(ctx context.Context, i int) Result {
		name := runs[i].runName
		_, result := l.tidy(ctx, runs[i])
		switch {
		case result.Manifest != nil:
			mu.Lock()
			recovered[name] = result.Manifest
			mu.Unlock()
			l.config.Log.Info("finished an interrupted run", "file", result.Path, "run_id", name.ID,
				"status", result.Manifest.Status)
		case result.Err != nil && !answerable && ctx.Err() == nil:
			l.config.Log.Warn("could not finish an interrupted run", "run_id", name.ID, "error", result.Err)
		}
		if !answerable || result.Left != nil {
			return Result{}
		}
		return result
	})
}

// metered is sideBySide for the pieces by which a command's progress is measured.
func (l *Lake) metered(ctx context.Context, n int, weight func(i int) int64, do func(ctx context.Context, i int) Result) error {
	weights := make([]int64, n)
	for i := range weights {
		weights[i] = weight(i)
	}
	l.config.Meter.Expect(weights...)
	return l.sideBySide(ctx, n, func(ctx context.Context, i int) Result {
		ctx, end := l.config.Meter.Begin(ctx, weights[i])
		defer end()
		return do(ctx, i)
	})
}

// sideBySide does n pieces of work and reports each. One that fails does not stop the others, unless the lake itself
// has stopped answering.
func (l *Lake) sideBySide(ctx context.Context, n int, do func(ctx context.Context, i int) Result) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(min(2*smallFilesPerWorker*l.config.Workers, maxFilesAtOnce))
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			result := do(groupCtx, i)
			if result.Err != nil && groupCtx.Err() != nil {
				return groupCtx.Err()
			}
			l.report(result)
			if result.Err == nil || IsMistake(result.Err) || i == n-1 {
				return nil
			}
			if _, err := l.store.Stat(groupCtx, receiptsDir+"probe"); !errors.Is(err, store.ErrNotFound) {
				return err
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
