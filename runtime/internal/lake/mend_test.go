package lake_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/lake/catalog"
	"github.com/cupel-data/cupel/runtime/internal/lake/inspect"
	"github.com/cupel-data/cupel/runtime/internal/lake/mend"
	"github.com/cupel-data/cupel/runtime/internal/lake/stages"
	"github.com/cupel-data/cupel/runtime/internal/mistake"
	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

func (w *world) replay(run string) outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error { return mend.Replay(ctx, l, run, false) })
}

func (w *world) unload(run string) outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error { return mend.Unload(ctx, l, run, false) })
}

func (w *world) reload() outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error { return mend.Reload(ctx, l, w.models[0].Name, false) })
}

// deliver loads a file through the inbox, and returns its run.
func (w *world) deliver(key, text string) string {
	w.t.Helper()
	w.put(key, text)
	return w.expect(w.load(), "loaded").manifest().RunID
}

// correct replaces the first model, and keeps what a test has made of its source keys.
func (w *world) correct(m *impl.Model) {
	m.Name, m.Match, m.Source, m.Silver.Table = w.models[0].Name, w.models[0].Match, w.models[0].Source, w.models[0].Silver.Table
	w.models[0] = m
}

// allowThousands is a second correction, after which the amount of inThousands is read.
func (w *world) allowThousands() {
	w.models[0].Source.Thousands = ","
	w.models[0].Fingerprint += "+thousands"
}

const inThousands = "7,odd,\"1,000\"\n"

// deliverFlawed loads 1, 2 and 4, and rejects 3 and 13 for their signs and 7 for its comma.
func (w *world) deliverFlawed() string {
	w.models[0].Source.Decimal, w.models[0].Source.Thousands = ".", "none"
	return w.deliver(inboxFile, orders(1, 3, 2, 4, 13)+inThousands)
}

// refuses checks that a command was a Mistake, which says the text.
func (w *world) refuses(o outcome, text string) {
	w.t.Helper()
	if !mistake.Is(o.err) || !strings.Contains(o.err.Error(), text) || o.statuses() != "" {
		w.t.Fatalf("got %q and %v, want a mistake with %q", o.statuses(), o.err, text)
	}
}

// writesNothing does something, and checks that it only read the lake.
func (w *world) writesNothing(do func(w *world) outcome) outcome {
	w.t.Helper()
	view := storetest.NewFaulty(w.store)
	o := do(w.through(view))
	if reads := view.Count("Stat", "List", "Get", "Open", "Reader.Read", "Reader.ReadAt"); reads != view.Count() {
		w.t.Fatalf("it wrote: %v", view.Ops())
	}
	return o
}

func (w *world) rejectedBy(m *catalog.Manifest) (rows []errorRow) {
	for _, key := range m.ErrorFiles {
		rows = append(rows, readRows[errorRow](w, key)...)
	}
	return rows
}

func TestEachRecordIsReplayedOnce(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		first := w.deliverFlawed()
		w.expect(w.writesNothing(func(w *world) outcome { return w.replay(first) }), "")

		w.correct(mended())
		second := w.expect(w.replay(first[:8]), "loaded").manifest()
		w.expectSilver(1, 2, 3, 4, 13)
		if diff := cmp.Diff([]errorRow{{6, strings.TrimSpace(inThousands)}}, w.rejectedBy(second)); diff != "" {
			t.Errorf("still rejected (-want +got):\n%s", diff)
		}
		if second.Operation != catalog.Replay || second.DeliveryRunID != first || second.InputRawFile != inboxFile {
			t.Errorf("the manifest is %+v", second)
		}
		w.expect(w.replay(first).then(w.replay(second.RunID)), "")

		w.allowThousands()
		third := w.expect(w.replay(first), "loaded").manifest()
		w.expect(w.replay(second.RunID).then(w.replay(first)).then(w.replay(third.RunID)), "")
		w.expectSilver(1, 2, 3, 4, 7, 13)

		// The path still has the same bytes.
		w.put(inboxFile, orders(1, 3, 2, 4, 13)+inThousands)
		if m := w.expect(w.load(), "duplicate").manifest(); m.DuplicateOf != first {
			t.Errorf("a duplicate of %s, want %s", m.DuplicateOf, first)
		}
	})
}

type eventRow struct {
	ID       int64  `parquet:"id"`
	Site     string `parquet:"site,optional"`
	File     string `parquet:"file,optional"`
	Position int64  `parquet:"position,optional"`
}

func TestReplayedRowsKeepTheirOriginAndBytes(t *testing.T) {
	w := newWorld(t)
	w.models = []*impl.Model{model("events")}
	w.models[0].Source = impl.Source{Decimal: ".", Thousands: "none", Encoding: "utf-8"}
	first := w.deliver("bronze/events/oslo/a.csv", "id,note\n1000,a\n2,b\n\"1,000\",c\n4,d\n5,e\n\"6,000\",f\nx,\xff\n8,h\n")
	before := w.rejectedBy(w.expect(w.command(func(ctx context.Context, l *lake.Lake) error {
		m, err := inspect.FindRun(ctx, l, first)
		l.Report(lake.Result{Manifest: m})
		return err
	}), "loaded").manifest())

	w.allowThousands()
	m := w.expect(w.replay("last"), "loaded").manifest()
	if got := readRows[eventRow](w, m.OutputFiles[0]); !slices.Equal(got, []eventRow{{6000, "oslo", "a.csv", 6}}) {
		t.Errorf("replayed %v", got)
	}
	if n := m.Metrics; n.Read != 3 || n.Dropped != 1 || n.Rules["unique"] != 1 {
		t.Errorf("the repeat of 1000 was not dropped: %+v", n)
	}
	if after := w.rejectedBy(m); !slices.Equal(after, before[2:]) {
		t.Errorf("still rejected: %v, want %v", after, before[2:])
	}
}

func TestTheChecksOfAReplay(t *testing.T) {
	for name, c := range map[string]struct {
		check   impl.Check
		failure string
		silver  []int64
	}{
		"min_rows":    {impl.Check{Kind: impl.MinRows, Rows: 100, OnFail: impl.Fail}, "", []int64{1, 1, 2, 4, 4, 6}},
		"max_percent": {impl.Check{Kind: impl.MaxRejectedPercent, OnFail: impl.Fail}, "", []int64{1, 1, 2, 4, 4, 6}},
		"max_rows":    {impl.Check{Kind: impl.MaxRows, Rows: 5, OnFail: impl.Fail}, "6 valid rows", []int64{1, 2, 4, 6}},
		"unique":      {impl.Check{Kind: impl.Unique, Fields: []string{"id"}, OnFail: impl.Fail}, "2 of 6 rows", []int64{1, 2, 4, 6}},
		"a key with a partition column": {
			impl.Check{Kind: impl.Unique, Fields: []string{"region", "id"}, OnFail: impl.Drop}, "", []int64{1, 2, 4, 4, 6},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			first := w.deliver(inboxFile, orders(1, 2, 4, 6)+"1,odd,-1\n4,north,-1\nx,odd,1\n")
			w.correct(mended())
			w.models[0].Checks = []impl.Check{c.check}
			o := w.replay(first)
			w.must(o.err)
			if got := o.manifest().Error; !strings.Contains(got, c.failure) || (got == "") != (c.failure == "") {
				t.Errorf("failed with %q, want %q", got, c.failure)
			}
			w.expectSilver(c.silver...)
			if c.failure != "" { // which used up no record
				w.refuses(w.replay(o.manifest().RunID), "name run "+first)
				w.models[0].Checks = nil
				w.expect(w.replay(first), "loaded")
				w.expectSilver(1, 1, 2, 4, 4, 6)
			}
		})
	}
}

func TestAReplayThatCannotSeeTheLoadedKeysIsRefused(t *testing.T) {
	w := newWorld(t)
	first := w.deliverFlawed()
	w.correct(mended())
	w.models[0].Checks = []impl.Check{{Kind: impl.Unique, Fields: []string{"id"}, OnFail: impl.Drop}}
	w.must(w.store.Delete(context.Background(), w.keys("silver/")[0]))
	w.refuses(w.replay(first), "process reload --model orders")
	w.expect(w.reload(), "loaded")
	w.expectSilver(1, 2, 3, 4, 13)
}

func TestRunsThatMustNotBeReplayed(t *testing.T) {
	start := newWorld(t)
	withPolicy(start, "replace")
	first := start.deliverFlawed()
	for advice, spoil := range map[string]func(w *world) (run string){
		"load the whole file again: name errored_bronze/": func(w *world) string {
			w.put("bronze/orders/b.csv", orders(3, 13, 2))
			return w.expect(w.load(), "failed").manifest().RunID
		},
		"name run " + first: func(w *world) string {
			w.put(inboxFile, orders(1, 3, 2, 4, 13)+inThousands)
			return w.expect(w.load(), "duplicate").manifest().RunID
		},
		"have taken their place":   func(w *world) string { w.deliver(inboxFile, orders(8)); return first },
		"deliver the whole file":   func(w *world) string { w.expect(w.unload(first), "unloaded"); return first },
		"has been reloaded since":  func(w *world) string { w.expect(w.reload(), "loaded"); return first },
		"now writes to other":      func(w *world) string { w.models[0].Silver.Table = "other"; return first },
		"has no model orders":      func(w *world) string { w.models[0].Name = "other"; return first },
		"does not fit table":       func(w *world) string { w.correct(model("priced_orders")); return first },
		"cannot read the rejected": func(w *world) string { w.correct(model("noted_orders")); return first },
		"reads the whole source again": func(w *world) string {
			w.must(w.store.Sweep(context.Background(), "archived_bronze/"))
			return first
		},
	} {
		w := start.fork()
		run := spoil(w)
		w.refuses(w.writesNothing(func(w *world) outcome { return w.replay(run) }), advice)
	}
}

func TestReplayedRowsGoWithTheirDelivery(t *testing.T) {
	start := newWorld(t)
	withPolicy(start, "replace")
	first := start.deliverFlawed()
	start.correct(mended())
	replay := start.expect(start.replay(first), "loaded").manifest().RunID
	start.refuses(start.unload(replay), "unload run "+first)

	w := start.fork()
	w.deliver(inboxFile, orders(8))
	w.expectSilver(8)
	w.refuses(w.unload(first), "no longer in the table")

	w = start.fork()
	if m := w.expect(w.unload(first), "unloaded").manifest(); m.RemovedRows != 5 {
		t.Errorf("removed %d rows", m.RemovedRows)
	}
	w.expect(w.unload(first).then(w.reload()), "")
	w.expectSilver()

	w = start.fork()
	reloaded := w.expect(w.reload(), "loaded").manifest().RunID
	w.expectSilver(1, 2, 3, 4, 13)
	w.allowThousands()
	w.expect(w.replay(reloaded), "loaded")
	w.expectSilver(1, 2, 3, 4, 7, 13)
	w.models = nil
	w.expect(w.unload(reloaded), "unloaded")
	w.expectSilver()
}

func TestOneOfSeveralDeliveriesToAPathIsMended(t *testing.T) {
	w := newWorld(t)
	withPolicy(w, "append")
	a, b := w.deliver(inboxFile, orders(1, 3)), w.deliver(inboxFile, orders(2, 13))
	w.correct(mended())
	w.expect(w.replay(a), "loaded")
	w.expectSilver(1, 2, 3)
	w.put(inboxFile, orders(2, 13))
	w.expect(w.load(), "duplicate")

	w.expect(w.reload(), "loaded loaded")
	w.expect(w.unload(b), "unloaded")
	w.expectSilver(1, 3)
	w.put(inboxFile, orders(1, 3))
	w.expect(w.load(), "duplicate")
	w.deliver(inboxFile, orders(2, 13))
	w.expectSilver(1, 2, 3, 13)
}

func TestAnUnloadedFileComesBackOnlyWhenDelivered(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		w.onDisk()
		first := w.deliver(inboxFile, orders(1, 2))
		w.expect(w.unload(first), "unloaded")
		w.rename("archived_bronze/orders/"+first+"/a.csv", inboxFile) // with the inode and time that it had
		w.models[0].Source.AfterLoad = "keep"
		second := w.expect(w.load(), "loaded").manifest().RunID

		w.expect(w.unload(second), "unloaded")
		if o := w.expect(w.load().then(w.reload()), ""); !strings.Contains(fmt.Sprint(o.results[0].Left), "was unloaded") {
			t.Errorf("reported %+v", o.results)
		}
		w.must(w.command(func(ctx context.Context, l *lake.Lake) error {
			tasks, err := stages.Tasks(ctx, l, stages.Chunk)
			if len(tasks) > 0 {
				t.Errorf("there are tasks: %v", tasks)
			}
			return err
		}).err)
		w.expectSilver()

		third := w.expect(w.load(w.store.URL(inboxFile)), "loaded").manifest().RunID
		w.expect(w.unload(third), "unloaded")
		w.expect(w.load(), "")
		w.deliver(inboxFile, orders(1, 2))
		w.expectSilver(1, 2)
	})
}

func TestDryRunsForetellAndWriteNothing(t *testing.T) {
	start := newWorld(t)
	first := start.deliverFlawed()
	start.correct(mended())
	for _, do := range []func(context.Context, *lake.Lake, bool) error{
		func(ctx context.Context, l *lake.Lake, dry bool) error { return mend.Replay(ctx, l, first, dry) },
		func(ctx context.Context, l *lake.Lake, dry bool) error { return mend.Reload(ctx, l, "orders", dry) },
		func(ctx context.Context, l *lake.Lake, dry bool) error { return mend.Unload(ctx, l, first, dry) },
	} {
		describe := func(o outcome) string {
			start.must(o.err)
			m := o.manifest()
			n := m.Metrics
			return fmt.Sprint(m.Operation, m.Status, m.SourceFile, n.Read, n.Loaded, n.Rules, m.RemovedRows, m.RemovedFiles)
		}
		w := start.fork()
		foretold := describe(w.writesNothing(func(w *world) outcome {
			return w.command(func(ctx context.Context, l *lake.Lake) error { return do(ctx, l, true) })
		}))
		if got := describe(w.command(func(ctx context.Context, l *lake.Lake) error { return do(ctx, l, false) })); got != foretold {
			t.Errorf("foretold %s, got %s", foretold, got)
		}
	}
}

func TestFindRun(t *testing.T) {
	w := newWorld(t)
	var ids []string
	for i := range 17 { // so two share their first digit
		ids = append(ids, w.deliver(fmt.Sprintf("bronze/orders/%d.csv", i), orders()))
	}
	w.must(w.command(func(ctx context.Context, l *lake.Lake) error {
		for text, want := range map[string]string{"last": ids[16], strings.ToUpper(ids[3][:9]): ids[3], ids[5]: ids[5]} {
			if m, err := inspect.FindRun(ctx, l, text); err != nil || m.RunID != want {
				t.Errorf("%s is %+v, %v; want %s", text, m, err, want)
			}
		}
		for _, id := range ids {
			shared := slices.ContainsFunc(ids, func(other string) bool { return other != id && other[0] == id[0] })
			if _, err := inspect.FindRun(ctx, l, id[:1]); mistake.Is(err) != shared {
				t.Errorf("%s of %v: %v", id[:1], ids, err)
			}
		}
		return nil
	}).err)
}
