package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/runtime/internal/store"
)

// The stages.
const (
	StageChunk  = "chunk"
	StageBronze = "bronze"
	StageLoad   = "load"
)

// Stages lists the stages in order.
var Stages = []string{StageChunk, StageBronze, StageLoad}

// Task is one piece of a stage, for a scheduler to hand to any machine. Doing it twice, or late, is harmless.
type Task struct {
	Stage string `json:"stage"`
	Model string `json:"model"`
	// File is the source. A chunk task is found by it; the others only show it.
	File  string `json:"file,omitempty"`
	RunID string `json:"run_id,omitempty"`
	Plan  string `json:"plan,omitempty"`
	// Chunk is absent from a bronze task that must do all its run's chunks in order.
	Chunk *int `json:"chunk,omitempty"`
}

func (t Task) runName() runName { return runName{Model: t.Model, ID: t.RunID} }

// Tasks lists this shard's pending tasks of a stage. It writes nothing. Files that have no task and no run, and must
// stay in the inbox, go to Config.Report.
func (l *Lake) Tasks(ctx context.Context, stage string) ([]Task, error) {
	if stage == StageChunk {
		return l.chunkTasks(ctx)
	}
	return l.runTasks(ctx, stage)
}

func (l *Lake) chunkTasks(ctx context.Context) ([]Task, error) {
	jobs, err := l.inboxJobs(ctx, func(result Result) {
		// A scheduler drops the whole list of a command that fails, and one file must not hold up the others.
		if IsMistake(result.Err) || errors.Is(result.Err, fs.ErrPermission) {
			result.Left, result.Err = result.Err, nil
		}
		l.report(result)
	})
	if err != nil {
		return nil, err
	}
	runs, err := l.survey(ctx)
	if err != nil {
		return nil, err
	}
	open := map[runName]*stagedRun{}
	for _, s := range runs {
		open[s.runName] = s
	}
	tasks := make([][]Task, len(jobs))
	err = l.fanOut(ctx, len(jobs), func(ctx context.Context, i int) error {
		model, d := jobs[i].model, jobs[i].source
		s, err := l.stand(ctx, model, d)
		if err != nil {
			return err
		}
		if s.withheld(d) || s.settled(model, d) && routeOf(s.closed.runName, d, s.closed.Status, model.Source.AfterLoad).stays() {
			return nil
		}
		if staged := open[s.next]; staged != nil {
			if best, err := l.bestPlan(ctx, staged, model.Fingerprint); best.plan != nil || err != nil {
				return err
			}
		}
		tasks[i] = []Task{{Stage: StageChunk, Model: model.Name, File: d.Path}}
		return nil
	})
	return slices.Concat(tasks...), err
}

// runTasks lists the tasks of a stage that works on runs.
func (l *Lake) runTasks(ctx context.Context, stage string) ([]Task, error) {
	runs, err := l.survey(ctx)
	if err != nil {
		return nil, err
	}
	tasks := make([][]Task, len(runs))
	err = l.fanOut(ctx, len(runs), func(ctx context.Context, i int) (err error) {
		tasks[i], err = l.tasksOf(ctx, runs[i])
		return err
	})
	hasTask := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(tasks...), func(t Task) bool {
		// One task loads all the runs of an ordered table.
		if table := l.orderedTableOf(t.runName()); table != "" && t.Stage == StageLoad && stage == StageLoad {
			repeat := hasTask[table]
			hasTask[table] = true
			return repeat || !l.config.Shard.owns(table, 0)
		}
		offset := 0
		if t.Chunk != nil {
			offset = *t.Chunk
		}
		return t.Stage != stage || !l.config.Shard.owns(t.RunID, offset)
	}), err
}

func (l *Lake) tasksOf(ctx context.Context, s *stagedRun) ([]Task, error) {
	c, err := l.examine(ctx, s)
	if err != nil {
		return nil, err
	}
	t := Task{Stage: StageLoad, Model: s.Model, RunID: s.ID}
	if c.opening != nil {
		t.File = c.opening.Source.Path
	} else if c.verdict != nil {
		t.File = c.verdict.Source.Path
	}
	if !c.goesOn() {
		return []Task{t}, nil
	}
	model, known := l.config.Models.Lookup(s.Model)
	if !known {
		return nil, nil
	}
	best, err := l.bestPlan(ctx, s, model.Fingerprint)
	switch {
	case best.plan == nil:
		return nil, err
	case len(best.pending) == 0:
		return []Task{t}, nil
	}
	t.Stage, t.Plan = StageBronze, best.Dir.id()
	if dropsRepeats(model) {
		return []Task{t}, nil
	}
	var tasks []Task
	for _, chunk := range best.pending {
		t.Chunk = &chunk
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// Do does one task, and reports its result. A task with nothing left to do has none.
func (l *Lake) Do(ctx context.Context, t Task) error {
	if err := l.checkTask(t); err != nil {
		return mistakef("%w; take tasks from `process tasks`", err)
	}
	return l.sideBySide(ctx, 1, func(ctx context.Context, _ int) Result {
		switch t.Stage {
		case StageChunk:
			result := l.chunk(ctx, t)
			result.Path = t.File
			return result
		case StageBronze:
			return l.bronze(ctx, t)
		}
		runs, err := l.laneOf(ctx, t.runName())
		if len(runs) == 0 {
			return Result{Path: t.File, Err: err}
		}
		return l.loadLane(ctx, runs)
	})
}

func (l *Lake) chunk(ctx context.Context, t Task) Result {
	d, err := l.latest(ctx, delivery{Path: t.File})
	switch {
	case errors.Is(err, store.ErrNotFound):
		return Result{}
	case err != nil:
		return Result{Err: err}
	case l.tooYoung(d):
		return Result{Left: ErrTooYoung}
	}
	model, _ := l.config.Models.Lookup(t.Model)
	return l.deliver(ctx, job{model, d}, true, nil)
}

func (l *Lake) checkTask(t Task) error {
	_, known := l.config.Models.Lookup(t.Model)
	switch {
	case !slices.Contains(Stages, t.Stage):
		return fmt.Errorf("the task's stage is %q, not one of %s", t.Stage, strings.Join(Stages, ", "))
	// A decided run needs no model.
	case !known && (t.Stage != StageLoad || strings.Contains(t.Model, "/") || store.CheckKey(t.Model) != nil):
		return fmt.Errorf("the task's model %q is not in this program", t.Model)
	case t.Stage == StageChunk && (!strings.HasPrefix(t.File, inboxDir) || store.CheckKey(t.File) != nil):
		return fmt.Errorf("the task's file %q is not under %s", t.File, inboxDir)
	case t.Stage != StageChunk && !isID(t.RunID):
		return fmt.Errorf("the task's run_id %q is not the id of a run", t.RunID)
	case t.Stage == StageBronze && (!isID(t.Plan) || t.Chunk != nil && *t.Chunk < 0):
		return errors.New("the task names no plan or chunk of its run")
	}
	return nil
}
