package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cupel-data/cupel/internal/english"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// Chunk is the first stage: it cuts the named files or, with none, those of the inbox into raw chunks. A file that
// cannot be read at all fails here.
func (l *Lake) Chunk(ctx context.Context, files []string) error {
	jobs, err := l.namedJobs(ctx, files)
	if len(files) == 0 {
		jobs, err = l.inboxJobs(ctx, l.report)
	}
	if err != nil {
		return err
	}
	return l.deliverAll(ctx, jobs, true, nil)
}

// Bronze is the second stage: it maps every raw chunk that is waiting.
func (l *Lake) Bronze(ctx context.Context) error {
	tasks, err := l.runTasks(ctx, StageBronze)
	if err != nil {
		return err
	}
	alike := func(int) int64 { return 1 }
	return l.metered(ctx, len(tasks), alike, func(ctx context.Context, i int) Result { return l.bronze(ctx, tasks[i]) })
}

// Load is the third stage: it concludes every run whose chunks are all done, and finishes those that are decided.
func (l *Lake) Load(ctx context.Context) error {
	runs, err := l.survey(ctx)
	if err != nil {
		return err
	}
	lanes := lanesOf(runs, func(s *stagedRun) string { return l.orderedTableOf(s.runName) })
	return l.sideBySide(ctx, len(lanes), func(ctx context.Context, i int) Result {
		if first := lanes[i][0]; !l.config.Shard.owns(cmp.Or(l.orderedTableOf(first.runName), first.ID), 0) {
			return Result{}
		}
		return l.loadLane(ctx, lanes[i])
	})
}

// bronze does one task of the second stage. One that is done already, or whose run is over, gives no result.
func (l *Lake) bronze(ctx context.Context, t Task) (result Result) {
	name := t.runName()
	result.Path = name.stagingDir()
	o, err := read[opening](ctx, l.store, name.openKey())
	var p *plan
	if o != nil {
		result.Path = o.Source.Path
		p, err = read[plan](ctx, l.store, name.plan(t.Plan).planKey())
	}
	if p == nil {
		result.Err = err
		return result
	}
	model, _ := l.config.Models.Lookup(t.Model)
	switch {
	case p.Fingerprint != model.Fingerprint:
		result.Err = Mistake{errOtherModel}
	case !p.Staged || t.Chunk == nil != dropsRepeats(model) || t.Chunk != nil && *t.Chunk >= p.Chunks:
		result.Err = mistakef("run %s has no such task; take tasks from `process tasks`", t.RunID)
	default:
		result = l.mapChunks(ctx, &run{opening: *o, model: model}, p, t.Chunk)
		result.Path = o.Source.Path
	}
	return result
}

var errOtherModel = errors.New("it was cut for another version of the model; run `process chunk` again")

// mapChunks maps one raw chunk or, with none given, all of them in order.
func (l *Lake) mapChunks(ctx context.Context, r *run, p *plan, chunk *int) Result {
	did, err := l.tryChunks(ctx, r, p, chunk)
	// A slow worker of the first stage may write a raw chunk again, with the same rows, while it is being read.
	for try := 1; try < maxTries && errors.Is(err, store.ErrChanged); try++ {
		did, err = l.tryChunks(ctx, r, p, chunk)
	}
	// If the run was decided meanwhile, this has left files in its staging. Its outcome is for the decider to report.
	var result Result
	if err != nil {
		result = l.salvage(ctx, r, err)
	} else if decided, ok := l.finishIfDecided(ctx, r.runName); ok {
		result = decided
	} else {
		result.Staged = did
	}
	result.Manifest = nil
	return result
}

// tryChunks says what it did, if anything was left to do.
func (l *Lake) tryChunks(ctx context.Context, r *run, p *plan, chunk *int) (string, error) {
	if chunk == nil {
		n, err := l.workInOrder(ctx, r, p)
		if n == 0 {
			return "", err
		}
		return fmt.Sprintf("processed %s of run %s in order", english.Count(n, "chunk"), r.ID), err
	}
	if worked, err := l.workChunk(ctx, r, p, *chunk, nil); !worked {
		return "", err
	}
	return fmt.Sprintf("processed chunk %d of run %s", *chunk, r.ID), nil
}

// load does the third stage for one run.
func (l *Lake) load(ctx context.Context, s *stagedRun) Result {
	o, result := l.tidy(ctx, s)
	if o == nil || o.Source.Follows != nil { // which only the command that began it can take further
		return result
	}
	model, known := l.config.Models.Lookup(o.Model)
	if !known {
		result.Left = fmt.Errorf("this program has no model %s", o.Model)
		return result
	}
	best, err := l.bestPlan(ctx, s, model.Fingerprint)
	switch {
	case err != nil:
		result.Err = err
	case best.plan == nil && len(s.plans) > 0:
		result.Left = errOtherModel
	case best.plan == nil:
		result.Left = errors.New("it has not been cut to its end; run `process chunk`")
	case len(best.pending) > 0:
		result.Left = fmt.Errorf("%d of its %s must still be processed; run `process bronze`",
			len(best.pending), english.Count(best.Chunks, "chunk"))
	default:
		result = l.conclude(ctx, &run{opening: *o, model: model}, best.plan)
		result.Path = o.Source.Path
	}
	return result
}
