package lake

import (
	"context"
	"errors"
	"strings"
)

// stagedRun is a run's folder in staging, as a listing showed it.
type stagedRun struct {
	runName
	keys map[string]bool
	// plans are the folders that have a plan.json, in name order.
	plans []planDir
}

// survey lists the runs in staging, which are the open ones, and those that a slow worker wrote to after their close.
func (l *Lake) survey(ctx context.Context) ([]*stagedRun, error) { return l.surveyDir(ctx, stagingDir) }

func (l *Lake) surveyDir(ctx context.Context, dir string) ([]*stagedRun, error) {
	var runs []*stagedRun
	for object, err := range l.store.List(ctx, dir) {
		if err != nil {
			return nil, err
		}
		parts := strings.Split(strings.TrimPrefix(object.Key, stagingDir), "/")
		if len(parts) < 3 || !isID(parts[1]) || l.config.Models.Excludes(parts[0]) {
			continue
		}
		name := runName{Model: parts[0], ID: parts[1]}
		if len(runs) == 0 || runs[len(runs)-1].runName != name {
			runs = append(runs, &stagedRun{runName: name, keys: map[string]bool{}})
		}
		s := runs[len(runs)-1]
		s.keys[object.Key] = true
		if len(parts) == 4 && parts[3] == planName {
			s.plans = append(s.plans, name.plan(parts[2]))
		}
	}
	return runs, nil
}

func (l *Lake) keysUnder(ctx context.Context, dir string) (map[string]bool, error) {
	keys := map[string]bool{}
	for object, err := range l.store.List(ctx, dir) {
		if err != nil {
			return nil, err
		}
		keys[object.Key] = true
	}
	return keys, nil
}

// condition is what a run in staging needs. At most one field is set besides opening, which may be nil with either.
type condition struct {
	opening *opening
	// verdict is set if the run needs only finishing.
	verdict *verdict
	// hopeless says why no worker will ever complete the run.
	hopeless error
}

func (c condition) goesOn() bool { return c.verdict == nil && c.hopeless == nil }

// examine finds out, without writing, what a run in staging needs.
func (l *Lake) examine(ctx context.Context, s *stagedRun) (c condition, err error) {
	if c.verdict, err = read[verdict](ctx, l.store, s.verdictKey()); c.verdict != nil || err != nil {
		return c, err
	}
	if c.opening, err = read[opening](ctx, l.store, s.openKey()); c.opening == nil {
		c.hopeless = errors.New("its open.json is missing")
		return c, err
	}
	found, err := l.look(ctx, c.opening.Source)
	if found == withdrawn || found == removed && len(s.plans) == 0 {
		c.hopeless = errWithdrawn
	}
	return c, err
}

// tidy finishes a run that is decided and abandons one that is hopeless. It returns the opening of any other.
func (l *Lake) tidy(ctx context.Context, s *stagedRun) (goesOn *opening, result Result) {
	c, err := l.examine(ctx, s)
	switch {
	case err != nil:
		result = Result{Err: err}
	case c.verdict != nil:
		result = l.outcome(ctx, c.verdict)
	case c.hopeless != nil:
		result = l.giveUp(ctx, s.runName, c.hopeless)
	default:
		goesOn = c.opening
	}
	if c.opening != nil {
		result.Path = c.opening.Source.Path
	} else if result.Path == "" {
		result.Path = s.stagingDir()
	}
	return goesOn, result
}

// headway is a plan and the chunks that it still lacks.
type headway struct {
	*plan
	pending []int
}

// bestPlan returns the run's plan for this version of its model that is nearest to complete, if there is one. Doing
// its chunks only widens its lead, so the shards of a stage all choose the same.
func (l *Lake) bestPlan(ctx context.Context, s *stagedRun, fingerprint string) (best headway, err error) {
	for _, dir := range s.plans {
		p, err := read[plan](ctx, l.store, dir.planKey())
		if err != nil {
			return headway{}, err
		}
		if p == nil || p.Fingerprint != fingerprint {
			continue
		}
		candidate := headway{plan: p}
		// A one-pass plan is written after all its chunks, though a listing may have missed them.
		for chunk := 0; p.Staged && chunk < p.Chunks; chunk++ {
			if !s.keys[dir.metadataKey(chunk)] {
				candidate.pending = append(candidate.pending, chunk)
			}
		}
		if best.plan == nil || len(candidate.pending) < len(best.pending) {
			best = candidate
		}
	}
	return best, nil
}
