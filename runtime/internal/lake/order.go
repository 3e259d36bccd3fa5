package lake

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/runtime/impl"
)

// orderedTable returns a model's table if the order of its loads matters, as it does in every mode but append.
func orderedTable(model *impl.Model) string {
	if model == nil || model.Silver.Mode == "" {
		return ""
	}
	return tableDir(model.Silver.Table)
}

func (l *Lake) orderedTableOf(name runName) string {
	model, _ := l.config.Models.Lookup(name.Model)
	return orderedTable(model)
}

func byArrival(a, b delivery) int {
	return cmp.Or(a.ModTime.Compare(b.ModTime), strings.Compare(a.Path, b.Path))
}

// lanesOf gives the items of each ordered table one lane, and every other item a lane of its own.
func lanesOf[T any](items []T, table func(T) string) (lanes [][]T) {
	at := map[string]int{}
	for _, item := range items {
		name := table(item)
		if _, ok := at[name]; !ok || name == "" {
			at[name], lanes = len(lanes), append(lanes, nil)
		}
		lanes[at[name]] = append(lanes[at[name]], item)
	}
	return lanes
}

var errWaiting = errors.New("an older file must be loaded into its table first")

// inOrder does a lane's items, oldest first. One that is neither loaded nor failed, and may yet be, holds up the rest.
// The result that it returns is still to be reported.
func inOrder[T any](l *Lake, lane []T, source func(T) delivery, do func(T) (_ Result, holdsUp bool)) Result {
	slices.SortStableFunc(lane, func(a, b T) int { return byArrival(source(a), source(b)) })
	for i, item := range lane {
		result, holdsUp := do(item)
		if result.Err != nil && errors.Is(result.Err, context.Canceled) {
			return result
		}
		if holdsUp || i == len(lane)-1 {
			for _, later := range lane[i+1:] {
				l.report(Result{Path: source(later).Path, Left: errWaiting})
			}
			return result
		}
		l.report(result)
	}
	return Result{}
}

// loadLane does the third stage for one run, or for all those of an ordered table.
func (l *Lake) loadLane(ctx context.Context, lane []*stagedRun) Result {
	if len(lane) == 1 {
		return l.load(ctx, lane[0])
	}
	// Those that are decided, or hopeless, have no opening here, and so come first.
	sources := make([]delivery, len(lane))
	err := l.fanOut(ctx, len(lane), func(ctx context.Context, i int) error {
		c, err := l.examine(ctx, lane[i])
		if err == nil && c.goesOn() {
			sources[i] = c.opening.Source
		}
		return err
	})
	if err != nil {
		return Result{Path: lane[0].stagingDir(), Err: err}
	}
	places := make([]int, len(lane))
	for i := range places {
		places[i] = i
	}
	return inOrder(l, places, func(i int) delivery { return sources[i] }, func(i int) (Result, bool) {
		result := l.load(ctx, lane[i])
		return result, result.Err != nil || result.Left != nil && !errors.Is(result.Left, errAbandoned)
	})
}

// laneOf returns the runs that the task of loading one must load with it.
func (l *Lake) laneOf(ctx context.Context, name runName) ([]*stagedRun, error) {
	table := l.orderedTableOf(name)
	if table == "" {
		return l.surveyDir(ctx, name.stagingDir())
	}
	runs, err := l.survey(ctx)
	return slices.DeleteFunc(runs, func(s *stagedRun) bool { return l.orderedTableOf(s.runName) != table }), err
}
