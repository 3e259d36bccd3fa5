package lake_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/lake/upkeep"
	"github.com/cupel-data/cupel/runtime/internal/store/disk"
	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

func newDeltaWorld(t *testing.T, mode string) *world {
	w := newWorld(t)
	forgetful(asDelta(w.models[0], mode))
	return w
}

func TestEightWritersRaceOnADeltaTable(t *testing.T) {
	const writers, files = 8, 4
	for _, mode := range []string{"", "merge"} {
		w := newDeltaWorld(t, mode)
		var err error
		w.store, err = disk.Open(t.TempDir())
		w.must(err)
		if mode != "" {
			w.models = []*impl.Model{model("changes")}
		}
		w.models[0].Silver.Properties = map[string]string{"delta.checkpointInterval": "3"}
		var want []int64
		var named [writers][]string
		for id := 0; id < 10*writers*files; id += 10 {
			text := orders(id, id+1)
			if want = append(want, int64(id), int64(id+1)); mode != "" { // where all fight over one more key
				text = fmt.Sprintf("%s%d,,north,1,,,1,\n%d,,south,1,,,1,\n999,,r%d,1,,,%[2]d,\n", changesHeader, id, id+1, id)
			}
			// Each file is also another writer's.
			file, own := w.putOutside(fmt.Sprintf("%s/%d.csv", w.models[0].Name, id), text), id/10%writers
			named[own], named[(own+1)%writers] = append(named[own], file), append(named[(own+1)%writers], file)
		}
		var group sync.WaitGroup
		for i, own := range named {
			group.Go(func() {
				o := w.run(own...)
				if i%2 == 0 {
					o = o.then(w.optimize()).then(w.vacuum())
				}
				if o.err != nil {
					t.Error(o.err)
				}
			})
		}
		if group.Wait(); mode != "" {
			want = append(want, 999)
			if last := "silver/changes/region=r310"; len(w.state().Silver[last]) != 1 {
				t.Errorf("the key that all wrote is not in %s: %v", last, w.state().Silver)
			}
		}
		w.must(w.run().err)
		w.expectSilver(want...)
	}
}

func TestADeltaAppendDoesNotGrowWithTheLog(t *testing.T) {
	w := newWorld(t)
	w.models[0].Silver.Format = "delta"
	var costs []int
	for n := range 44 {
		w.put(fmt.Sprintf("bronze/orders/%d.csv", n), orders(10*n))
		view := storetest.NewFaulty(w.store)
		w.expect(w.through(view).run(), "loaded")
		costs = append(costs, view.Count())
		listsLog := func(op storetest.Op) bool { return op.Name == "List" && strings.HasPrefix(op.Key, "silver/") }
		if n > 10 && slices.ContainsFunc(view.Ops(), listsLog) {
			t.Fatalf("commit %d listed the table", n)
		}
	}
	if !slices.Equal(costs[21:31], costs[31:41]) {
		t.Errorf("the requests of each load are %v", costs)
	}
	w.must(w.command(func(ctx context.Context, l *lake.Lake) error {
		s, err := l.Tables.Delta("orders").Latest(ctx)
		w.must(err)
		for version := range int64(44) {
			c, err := l.Tables.Delta("orders").ReadCommit(ctx, version)
			w.must(err)
			if _, kept := s.Txn(c.Txns[0].AppID); kept != (version >= 40) {
				t.Errorf("the txn of version %d: kept is %t", version, kept)
			}
		}
		return nil
	}).err)
}

func TestAPartitionBelongsToItsSourcePath(t *testing.T) {
	w := newDeltaWorld(t, "replace_partitions")
	w.deliver(inboxFile, orders(2))
	w.put("bronze/orders/b.csv", orders(1, 4))
	if m := w.expect(w.run(), "failed").manifest(); !strings.Contains(m.Error, "region=even") {
		t.Errorf("the error is %q", m.Error)
	}
	w.deliver("bronze/orders/c.csv", orders(5))
	w.deliver(inboxFile, orders(6))
	w.expectSilver(5, 6)
	w.models[0].Silver.ReplaceOtherSources = true
	w.deliver("bronze/orders/d.csv", orders(8))
	w.expectSilver(5, 8)
}

func TestTwoPathsThatRaceForAPartitionBothStay(t *testing.T) {
	w := newDeltaWorld(t, "replace_partitions")
	rival := sync.OnceFunc(func() { w.expect(w.run(w.putOutside("orders/b.csv", orders(4))), "loaded") })
	slow := storetest.NewFaulty(w.store).Before(func(op storetest.Op) error {
		if op.Name == "Create" && strings.HasSuffix(op.Key, ".verdict.json") {
			rival()
		}
		return nil
	})
	m := w.expect(w.through(slow).run(w.putOutside("orders/a.csv", orders(2))), "loaded").manifest()
	if w.expectSilver(2, 4); len(m.Warnings) != 1 {
		t.Errorf("the warnings are %q", m.Warnings)
	}
}

func TestAVacuumLeavesNoGapInTheLogForASlowWriter(t *testing.T) {
	w := newDeltaWorld(t, "")
	w.models[0].Silver.Properties = map[string]string{"delta.checkpointInterval": "1", "delta.logRetentionDuration": "interval 0 seconds"}
	w.deliver(inboxFile, orders(2))
	rival := sync.OnceFunc(func() {
		for id := range int64(3) {
			w.must(w.command(func(ctx context.Context, l *lake.Lake) error { // commits that do not finish the slow run
				s, err := l.Tables.Delta("orders").Latest(ctx)
				w.must(err)
				c, err := s.Begin(fmt.Sprint("WRITE ", id), time.Now())
				w.must(err)
				s, err = c.Commit(ctx)
				w.must(err)
				return s.CheckpointIfDue(ctx, time.Now(), func(context.Context, []string) ([]string, error) { return nil, nil })
			}).err)
		}
		w.must(w.vacuum().err)
	})
	slow := storetest.NewFaulty(w.store).Before(func(op storetest.Op) error {
		if op.Name == "Create" && strings.Contains(op.Key, "_delta_log/") {
			rival()
		}
		return nil
	})
	if m := w.expect(w.through(slow).run(w.putOutside("orders/b.csv", orders(4))), "loaded").manifest(); *m.TableVersion != 4 {
		t.Errorf("committed version %d, which readers have passed; want 4", *m.TableVersion)
	}
}

func TestAnOverwriteWithNoRowsEmptiesTheTable(t *testing.T) {
	w := newDeltaWorld(t, "overwrite")
	w.deliver(inboxFile, orders(1, 2))
	w.deliver("bronze/orders/b.csv", orders())
	w.expectSilver()
}

func TestAnEmptyPartitionValueIsRejectedAndNotMadeNull(t *testing.T) {
	w := newDeltaWorld(t, "")
	w.put("bronze/orders/a.jsonl", `{"id":1,"region":""}`+"\n"+`{"id":2,"region":null}`+"\n"+`{"id":4,"region":"x"}`)
	m := w.expect(w.run(), "loaded").manifest()
	if w.expectSilver(2, 4); m.Metrics.Rules["region.partition"] != 1 {
		t.Errorf("the violations are %v", m.Metrics.Rules)
	}
}

func TestDeltaDeliveriesAreMendedAfterOptimizeAndVacuum(t *testing.T) {
	w := newDeltaWorld(t, "")
	withPolicy(w, "replace")
	first := w.deliver(inboxFile, orders(2, 3, 4)+"2,even,-1\n"+orders(1)[len("id,region,amount\n"):])
	second := w.deliver("bronze/orders/b.csv", orders(5, 6))
	w.deliver("bronze/orders/c.csv", orders(8))
	w.correct(asDelta(mended(), ""))
	w.models[0].Checks = []impl.Check{{Kind: impl.Unique, Fields: []string{"id"}, OnFail: impl.Drop}}
	for _, step := range []struct {
		do   func() outcome
		want []int64
	}{
		{func() outcome { return w.replay(first) }, []int64{1, 2, 3, 4, 5, 6, 8}},
		{w.reload, []int64{1, 2, 3, 4, 5, 6, 8}},
		{func() outcome { return w.unload(second) }, []int64{1, 2, 3, 4, 8}},
		{func() outcome { w.put(inboxFile, orders(10)); return w.run() }, []int64{8, 10}},
	} {
		tidyUp(w)
		w.must(step.do().err)
		w.expectSilver(step.want...)
	}
}

func TestMendingDoesNotBringBackWhatWasReplaced(t *testing.T) {
	w := newDeltaWorld(t, "overwrite")
	first := w.deliver(inboxFile, orders(2, 3, 4))
	w.deliver("bronze/orders/b.csv", orders(6, 13, 8))
	w.correct(asDelta(mended(), "overwrite"))
	w.refuses(w.replay(first), "later loads have replaced")
	w.refuses(w.unload(first), "later loads have replaced")
	unpartition(w.models[0])
	w.expect(w.reload(), "loaded")
	w.expectSilver(6, 8, 13)

	w = newDeltaWorld(t, "replace_partitions")
	w.models[0].Silver.ReplaceOtherSources = true
	w.deliver(inboxFile, orders(1, 2, 3))
	w.deliver("bronze/orders/b.csv", orders(4))
	w.correct(asDelta(mended(), "replace_partitions"))
	w.expect(w.reload(), "loaded loaded")
	w.expectSilver(1, 3, 4)
	w.models[0].Silver.PartitionBy = []string{"amount"}
	w.refuses(w.reload(), "would have to be rebuilt")
}

func TestAReloadRebuildsADeltaTableInAnotherType(t *testing.T) {
	w := newDeltaWorld(t, "")
	twoDeliveries(w)
	tidyUp(w)
	w.correct(asDelta(model("priced_orders"), ""))
	w.expect(w.reload(), "loaded loaded")
	w.deliver("bronze/orders/c.csv", orders(8))
	w.expectSilver(2, 4, 6, 8)
	w.must(w.command(func(ctx context.Context, l *lake.Lake) error {
		s, err := l.Tables.Snapshot(ctx, "orders")
		if err == nil && s.Columns[2].Type != "decimal(10,2)" {
			t.Errorf("the columns are %v", s.Columns)
		}
		return err
	}).err)
}

func TestAnAppendOnlyTableKeepsItsRows(t *testing.T) {
	w := newDeltaWorld(t, "")
	w.models[0].Silver.Properties["delta.appendOnly"] = "true"
	run := w.deliver(inboxFile, orders(2))
	w.deliver("bronze/orders/b.csv", orders(4))
	w.refuses(w.unload(run), "delta.appendOnly")
	tidyUp(w)
	w.expectSilver(2, 4)
}

func TestVacuumKeepsToTheRetention(t *testing.T) {
	const day = 24 * time.Hour
	w := newDeltaWorld(t, "overwrite")
	var err error
	w.store, err = disk.Open(t.TempDir())
	w.must(err)
	after := func(d time.Duration) { w.config.Now = func() time.Time { return time.Now().Add(d) } }
	vacuum := func(retain *time.Duration) (data, log int) {
		w.must(w.command(func(ctx context.Context, l *lake.Lake) error {
			deleted, err := upkeep.Vacuum(ctx, l, "orders", upkeep.Retention{For: retain}, false)
			for _, object := range deleted {
				if data++; strings.Contains(object.Key, "_delta_log/") {
					data, log = data-1, log+1
				}
			}
			return err
		}).err)
		return data, log
	}
	w.deliver(inboxFile, orders(2))
	after(10 * day)
	w.deliver(inboxFile, orders(4))
	after(16 * day)
	if data, log := vacuum(nil); data+log != 0 {
		t.Errorf("six days after its removal, deleted %d and %d files", data, log)
	}
	after(18 * day)
	w.deliver(inboxFile, orders(6)) // whose checkpoint has forgotten the first removal
	if data, log := vacuum(new(9 * day)); data+log != 0 {
		t.Errorf("with a longer retention, deleted %d and %d files", data, log)
	}
	if data, log := vacuum(nil); data != 1 || log != 0 {
		t.Errorf("eight days after a removal, deleted %d and %d files", data, log)
	}
	w.expectSilver(6)
	after(31 * day)
	if data, log := vacuum(nil); data != 1 || log != 3 {
		t.Errorf("after a month, deleted %d and %d files; want a data file, two commits and a checkpoint", data, log)
	}
	if m := w.expect(w.run(w.putOutside("orders/a.csv", orders(8))), "loaded").manifest(); len(m.RemovedFiles) != 1 {
		t.Errorf("an overwrite removed %q", m.RemovedFiles)
	}
}
