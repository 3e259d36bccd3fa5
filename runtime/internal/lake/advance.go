package lake

import (
	"context"
	"errors"
	"fmt"

	"github.com/cupel-data/cupel/internal/english"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// maxTries bounds how often a command starts something again because a rival, or the file's sender, got in its way.
const maxTries = 5

// job is a file to load.
type job struct {
	model  *impl.Model
	source delivery
}

// deliver takes a file through all the steps or, in stages, as far as its raw chunks. recovered holds the runs that
// this command has finished already.
func (l *Lake) deliver(ctx context.Context, j job, staged bool, recovered map[runName]*Manifest) Result {
	if late, err := l.joinBackfill(ctx, j); err != nil {
		return Result{Err: err}
	} else if late {
		return Result{Left: errAfterBackfill}
	}
	model, d := j.model, j.source
	for range maxTries {
		s, err := l.stand(ctx, model, d)
		if err != nil {
			return Result{Err: err}
		}
		if s.closed != nil { // so the listing that showed the file may be out of date
			now, err := l.latest(ctx, d)
			switch {
			case errors.Is(err, store.ErrNotFound) && !d.Named:
				return Result{}
			case err != nil:
				return Result{Err: blameLocation(err)}
			case l.tooYoung(now):
				return Result{Left: ErrTooYoung}
			case !now.sameVersion(d):
				d = now
				continue
			case s.withheld(d):
				return Result{Left: errUnloaded}
			}
		}
		if result, ok := l.answerClosed(ctx, job{model, d}, s, recovered); ok {
			return result
		}
		if err := l.admits(ctx, model); err != nil {
			return Result{Err: err}
		}
		r, err := l.open(ctx, model, d, s)
		if err != nil {
			return Result{Err: err}
		}
		result := l.advance(ctx, r, staged)
		if result.Left == nil && !errors.Is(result.Err, errStagingLost) {
			return result
		}
	}
	if d.Named {
		return Result{Err: errRestless}
	}
	return Result{Left: errRestless}
}

var errRestless = errors.New("the file keeps changing; write it under a name that ends in .tmp and then rename it, " +
	"or use --min-age")

// answerClosed answers for a delivery that has a closed run, unless it needs a new one.
func (l *Lake) answerClosed(ctx context.Context, j job, s standing, recovered map[runName]*Manifest) (Result, bool) {
	c, err := l.answering(ctx, j, s)
	if err != nil {
		return Result{Err: err}, true
	}
	var told *Manifest // by this very command, which finished the run
	if s.closed != nil {
		told = recovered[s.closed.runName]
	}
	if told != nil && j.source.Named {
		sameFailure := told.Status == Failed && told.ModelFingerprint == j.model.Fingerprint
		return Result{Manifest: told}, c != nil || sameFailure
	}
	if c == nil {
		return Result{}, false
	}
	again := opening{runName: c.runName, Source: j.source, Started: l.now()}
	m, err := l.reroute(ctx, c, &run{opening: again, model: j.model})
	if err != nil || told != nil {
		return Result{Err: err}, true
	}
	return Result{Manifest: m}, true
}

// advance takes an open run onwards. A run that is abandoned gives a Result with Left.
func (l *Lake) advance(ctx context.Context, r *run, staged bool) Result {
	if result, decided := l.finishIfDecided(ctx, r.runName); decided {
		return result
	}
	p, err := l.work(ctx, r, staged)
	if err != nil {
		return l.salvage(ctx, r, err)
	}
	if !staged || p.Refusal != "" {
		return l.conclude(ctx, r, p)
	}
	if result, decided := l.finishIfDecided(ctx, r.runName); decided {
		return result
	}
	return Result{Staged: fmt.Sprintf("cut into %s as run %s", english.Count(p.Chunks, "chunk"), r.ID)}
}

// conclude does steps 3 to 8 for a complete plan.
func (l *Lake) conclude(ctx context.Context, r *run, p *plan) Result {
	v, err := l.gate(ctx, r, p)
	if err != nil {
		return l.salvage(ctx, r, err)
	}
	r.mending().amend(v)
	if v, err = l.decide(ctx, v); err != nil {
		return Result{Err: err}
	}
	return l.outcome(ctx, v)
}

// salvage deals with an error in step 2 or 3. Often it means only that a rival has decided the run and deleted its
// staging, or that the source has changed. An outage leaves the run open.
func (l *Lake) salvage(ctx context.Context, r *run, cause error) Result {
	if result, decided := l.finishIfDecided(ctx, r.runName); decided && result.Err == nil {
		return result
	}
	hopeless := errors.Is(cause, errStagingLost) || IsMistake(cause)
	if !hopeless && !errors.Is(cause, errWithdrawn) {
		found, err := l.look(ctx, r.Source)
		if err != nil || found != withdrawn && (found != removed || !isGone(cause)) {
			return Result{Err: cause}
		}
		cause = errWithdrawn
	}
	result := l.giveUp(ctx, r.runName, cause)
	if hopeless && result.Left != nil {
		return Result{Err: cause}
	}
	return result
}

// giveUp abandons a run and finishes it, or finishes it as a rival has decided.
func (l *Lake) giveUp(ctx context.Context, name runName, reason error) Result {
	v, err := l.abandon(ctx, name, reason)
	if err != nil {
		return Result{Err: err}
	}
	return l.outcome(ctx, v)
}

// finishIfDecided finishes a run that has a verdict. An error counts as decided, since it too ends the caller's work.
func (l *Lake) finishIfDecided(ctx context.Context, name runName) (Result, bool) {
	v, err := read[verdict](ctx, l.store, name.verdictKey())
	if v == nil {
		return Result{Err: err}, err != nil
	}
	return l.outcome(ctx, v), true
}

// errAbandoned is the Left of a run that came to nothing.
var errAbandoned = errors.New("its run was abandoned")

func (l *Lake) outcome(ctx context.Context, v *verdict) Result {
	m, err := l.finish(ctx, v)
	switch {
	case err != nil:
		return Result{Path: v.Source.Path, Err: err}
	case m == nil && v.Reason != "":
		return Result{Left: fmt.Errorf("%w: %s", errAbandoned, v.Reason)}
	case m == nil:
		return Result{Path: v.Source.Path, Left: fmt.Errorf("%w: another delivery to its path came first", errAbandoned)}
	}
	return Result{Path: v.Source.Path, Manifest: m}
}
