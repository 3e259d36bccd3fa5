package lake_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/lake/inspect"
	"github.com/cupel-data/cupel/runtime/internal/registry"
	"github.com/cupel-data/cupel/runtime/internal/report"
	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

// look does all that the commands which only read do, and sees that it writes nothing.
func (w *world) look() (overview *inspect.Overview, page string) {
	w.t.Helper()
	w.must(w.writesNothing(func(w *world) outcome {
		return w.command(func(ctx context.Context, l *lake.Lake) (err error) {
			if overview, err = inspect.Survey(ctx, l, 10); err != nil {
				return err
			}
			for _, m := range overview.Recent {
				if _, err := inspect.Sequel(ctx, l, m); err != nil {
					return err
				}
			}
			page, err = report.Page(ctx, l, report.Request{Models: registry.New(w.models...), Runs: overview.Recent, Now: time.Now()})
			return err
		})
	}).err)
	return overview, page
}

// Wherever a load stops, the file is in sight.
func TestAnInterruptedLoadIsShown(t *testing.T) {
	start := newWorld(t)
	start.put(inboxFile, orders(1, 2, 3, 4))
	counter := storetest.NewFaulty(start.fork().store)
	start.expect(start.through(counter).run(), "loaded")
	for n := 1; n <= counter.Count(); n++ {
		w := start.fork()
		w.through(storetest.NewFaulty(w.store).Before(func(op storetest.Op) error {
			if op.N >= n {
				return context.Canceled
			}
			return nil
		})).run()
		o, _ := w.look()
		if len(o.Waiting)+len(o.Open) > 1 || len(o.Waiting)+len(o.Open)+len(o.Recent) == 0 || len(o.Failed) > 0 {
			t.Fatalf("stopped at operation %d: %+v", n, o)
		}
	}
}

func TestAFailureIsShownHoweverOldUntilItIsMended(t *testing.T) {
	w := newWorld(t)
	w.put(inboxFile, orders(666))
	failed := w.expect(w.load(), "failed").manifest().RunID
	fillers := func(folder string) {
		for i := range 520 {
			w.put(fmt.Sprintf("bronze/orders/%s/%d.csv", folder, i), orders())
		}
		w.must(w.load().err)
	}
	mendedEarly := w.fork()
	fillers("x")
	if o, _ := w.look(); len(o.Failed) != 1 || o.Failed[0].RunID != failed || len(o.Recent) != 10 || o.Searched != 500 {
		t.Errorf("got %d failed and %d recent runs", len(o.Failed), len(o.Recent))
	}

	w = mendedEarly
	w.deliver(inboxFile, orders(1))
	fillers("y")
	if o, _ := w.look(); len(o.Failed) != 0 {
		t.Errorf("run %s is still shown", o.Failed[0].RunID)
	}
}

func TestMendingEarlierBytesDoesNotHideAFailedRedelivery(t *testing.T) {
	w := newWorld(t)
	first := w.deliver(inboxFile, orders(1, 2, 3))
	w.put(inboxFile, orders(4))
	failed := w.expect(w.load(), "failed").manifest().RunID
	w.correct(mended())
	for _, mend := range []func() outcome{func() outcome { return w.replay(first) }, w.reload, func() outcome { return w.unload(first) }} {
		o := mend()
		w.must(o.err)
		if overview, _ := w.look(); len(overview.Failed) != 1 || overview.Failed[0].RunID != failed || overview.Searched != 0 {
			t.Fatalf("after the %s: %+v", o.manifest().Operation, overview)
		}
	}
	w.deliver(inboxFile, orders(4))
	if o, _ := w.look(); len(o.Failed) != 0 {
		t.Errorf("run %s is still shown", o.Failed[0].RunID)
	}
}

func TestAFailedReloadIsShownUntilItsDeliveryIsMended(t *testing.T) {
	w := newWorld(t)
	w.models[0].Source.OnRedelivery = "append"
	first := w.deliver(inboxFile, orders(1, 2))
	w.deliver(inboxFile, orders(4))
	w.models[0].Checks = append(slices.Clone(w.models[0].Checks), impl.Check{Kind: impl.MaxRows, Rows: 1, OnFail: impl.Fail})
	w.expect(w.reload(), "failed loaded")
	if o, _ := w.look(); len(o.Failed) != 1 || o.Failed[0].DeliveryRunID != first {
		t.Fatalf("got %+v", o.Failed)
	}
	w.expect(w.unload(first), "unloaded")
	if o, _ := w.look(); len(o.Failed) != 0 {
		t.Errorf("run %s is still shown", o.Failed[0].RunID)
	}
}

func TestAPageShowsTheRowsOfADeltaTable(t *testing.T) {
	w := newWorld(t)
	w.models[0].Silver.Format = "delta"
	w.deliver(inboxFile, orders(4242, 3))
	if _, page := w.look(); !strings.Contains(page, "Examples of loaded rows") || !strings.Contains(page, "<code>even</code>") {
		t.Error("the page has no example")
	}
}

func TestRejectedRecordsAreReadBackInOrder(t *testing.T) {
	w := newWorld(t)
	w.put(inboxFile, orders(3, 1, 2, 4, 13, 5, 6, 23))
	m := w.expect(w.load(), "loaded").manifest()
	var got []string
	w.must(w.command(func(ctx context.Context, l *lake.Lake) error {
		for record, err := range inspect.Rejected(ctx, l, m) {
			if err != nil {
				return err
			}
			got = append(got, fmt.Sprint(record.Row, " ", record.Raw, " ", *record.Errors[0].Value))
		}
		return nil
	}).err)
	if want := []string{"1 3,odd,-3 -3", "5 13,odd,-13 -13", "8 23,odd,-23 -23"}; len(m.ErrorFiles) != 3 || !slices.Equal(got, want) {
		t.Errorf("got %q from %d files", got, len(m.ErrorFiles))
	}
}
