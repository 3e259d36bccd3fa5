package lake_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/cupel-data/cupel/internal/source"
	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/lake"
)

const topic = "queue:orders"

// batch is an Input of some orders, which keeps the given state.
func batch(m *impl.Model, after lake.Position, state any, ids ...int) lake.Input {
	return lake.Input{
		Model: m, Path: topic, After: after.Number,
		Open: func(context.Context, string) (lake.Supply, error) {
			file := feed.File{Name: "batch.csv", Size: -1, Stream: strings.NewReader(orders(ids...))}
			records, err := source.Open(file, feed.Request{Source: m.Source, Fields: m.Fields})
			return lake.Supply{Records: records, End: func() (lake.Ending, error) {
				text, err := json.Marshal(state)
				return lake.Ending{State: text}, err
			}}, err
		},
	}
}

// drain loads a queue of ids as a stream would, two at a time, with the count of those loaded as its state.
func (w *world) drain(queue ...int) outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error {
		for {
			at, err := l.Position(ctx, w.models[0], topic)
			offset := 0
			if err == nil && at.State != nil {
				err = json.Unmarshal(at.State, &offset)
			}
			if err != nil {
				return err
			}
			if offset == len(queue) {
				return l.Recover(ctx)
			}
			end := min(offset+2, len(queue))
			result := l.Deliver(ctx, batch(w.models[0], at, end, queue[offset:end]...))
			if l.Report(result); result.Err != nil {
				return nil //nolint:nilerr // it has been reported
			}
		}
	})
}

func TestAnInputFollowsItsPosition(t *testing.T) {
	w := newWorld(t)
	deliver := func(after int, replace bool, ids ...int) outcome {
		return w.command(func(ctx context.Context, l *lake.Lake) error {
			in := batch(w.models[0], lake.Position{Number: after}, len(ids), ids...)
			open := in.Open
			in.Open = func(ctx context.Context, staging string) (lake.Supply, error) {
				supply, err := open(ctx, staging)
				supply.Replace = replace
				return supply, err
			}
			l.Report(l.Deliver(ctx, in))
			return nil
		})
	}
	expectPosition := func(number int, state string) {
		t.Helper()
		w.must(w.command(func(ctx context.Context, l *lake.Lake) error {
			at, err := l.Position(ctx, w.models[0], topic)
			if at.Number != number || string(at.State) != state {
				t.Errorf("at receipt %d with %s, want %d with %s", at.Number, at.State, number, state)
			}
			return err
		}).err)
	}

	w.expect(deliver(0, false, 1, 2), "loaded")
	if o := deliver(0, false, 4); !errors.Is(o.results[0].Left, lake.ErrOvertaken) {
		t.Errorf("an Input from an old position gave %+v", o.results)
	}
	w.expect(deliver(1, false, 666), "failed")
	expectPosition(1, "2")
	second := w.expect(deliver(1, false, 1, 2), "loaded").manifest() // the same records are no duplicate
	w.expectSilver(1, 1, 2, 2)

	w.expect(w.unload(second.RunID), "unloaded")
	expectPosition(3, "2")
	w.expectSilver(1, 2)
	w.refuses(w.reload(), "came from no file")

	w.expect(deliver(3, true, 4, 5, 6), "loaded")
	expectPosition(4, "3")
	w.expectSilver(4, 5, 6)
}
