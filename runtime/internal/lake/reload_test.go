package lake_test

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/cupel-data/cupel/runtime/impl"
)

// unpartition is a change that the lake refuses until the table is reloaded.
func unpartition(m *impl.Model) {
	m.Silver.PartitionBy = nil
	m.Fingerprint += "+flat"
}

func (w *world) expectFolders(folders ...string) {
	w.t.Helper()
	if got := slices.Sorted(maps.Keys(w.state().Silver)); !slices.Equal(got, folders) {
		w.t.Fatalf("the table's files are in %q, want %q", got, folders)
	}
}

func TestAReloadNeedsEverySource(t *testing.T) {
	ctx, w := context.Background(), newWorld(t)
	archived := "archived_bronze/orders/" + w.deliver(inboxFile, orders(1, 3)) + "/a.csv"
	named := w.expect(w.load(w.putOutside("orders/n.csv", orders(2, 13))), "loaded").manifest().RunID
	w.models[0].Source.AfterLoad = "delete"
	w.deliver("bronze/orders/d.csv", orders(4, 23))
	w.correct(mended())

	w.must(w.store.Delete(ctx, archived))
	w.putOutside("orders/n.csv", orders(8, 13))
	o := w.writesNothing((*world).reload)
	for _, text := range []string{"is gone from " + archived, "has other bytes now", "after_load: delete", "unload " + named} {
		w.refuses(o, text)
	}

	// The same bytes will do, however they come back.
	w.putOutside("orders/n.csv", orders(2, 13))
	w.models[0].Source.AfterLoad = "archive"
	w.put(inboxFile, orders(1, 3))
	w.expect(w.load(), "duplicate")
	w.put("bronze/orders/d.csv", orders(4, 23))
	w.expect(w.reload(), "loaded loaded loaded")
	w.expect(w.load(), "duplicate")
	w.expectSilver(1, 2, 3, 4, 13, 23)
}

func TestAFileThatFailsAReloadKeepsItsRows(t *testing.T) {
	w := newWorld(t)
	w.correct(mended())
	w.deliver(inboxFile, orders(1, 3))
	cursed := w.deliver("bronze/orders/b.csv", orders(2, 666))
	w.correct(model("orders"))

	reshaped := w.fork()
	unpartition(reshaped.models[0])
	reshaped.refuses(reshaped.writesNothing((*world).reload), "unload run "+cursed)

	o := w.reload()
	if got := o.statuses(); o.err != nil || got != "loaded failed" && got != "failed loaded" {
		t.Fatalf("reported %q, %v", got, o.err)
	}
	w.expectSilver(1, 2, 666)
}

func TestAReloadGoesOnWhereItStopped(t *testing.T) {
	w := newWorld(t)
	withPolicy(w, "append")
	w.deliver(inboxFile, orders(1, 3))
	second := w.deliver(inboxFile, orders(2, 13))
	w.correct(mended())
	if o := w.refusing("Create", ".4.json").reload(); o.err == nil || o.statuses() != "loaded" {
		t.Fatalf("reported %q, %v", o.statuses(), o.err)
	}
	w.expect(w.reload(), "") // it had been decided, and needed only finishing
	w.expectSilver(1, 2, 3, 13)
	w.expect(w.reload(), "loaded loaded")
	w.expect(w.unload(second), "unloaded")
	w.expectSilver(1, 3)
}

func TestANewSchemaAndTheTablesOtherModels(t *testing.T) {
	start := newWorld(t)
	start.models = append(start.models, model("refunds"))
	start.deliver(inboxFile, orders(1, 2))
	refund := start.deliver("bronze/refunds/a.csv", orders(3))

	w := start.fork()
	unpartition(w.models[0])
	w.refuses(w.writesNothing((*world).reload), "model refunds also has rows there")
	unpartition(w.models[1])
	w.expect(w.reload(), "loaded loaded")
	w.deliver("bronze/refunds/b.csv", orders(4))
	w.expectSilver(1, 2, 3, 4)
	w.expectFolders("silver/orders")

	w = start.fork()
	w.models = []*impl.Model{w.models[0]}
	w.correct(model("priced_orders"))
	w.refuses(w.writesNothing((*world).reload), "has rows of model refunds")
	w.expect(w.unload(refund).then(w.reload()), "unloaded loaded")
	w.expectSilver(1, 2)

	// A column that only this model wrote can go without troubling the other.
	w = start.fork()
	w.correct(model("noted_orders"))
	w.deliver("bronze/orders/b.csv", "id,region,amount,note\n4,even,4,x\n")
	w.correct(model("orders"))
	w.expect(w.reload(), "loaded loaded")
	w.deliver("bronze/orders/c.csv", orders(6))
	w.expectSilver(1, 2, 3, 4, 6)
}

func TestRowsThatArriveInTheOldSchemaDuringAReloadAreReloadedToo(t *testing.T) {
	w := newWorld(t)
	w.deliver(inboxFile, orders(1))
	old := w.through(w.store)
	w.models = []*impl.Model{model("orders")}
	unpartition(w.models[0])
	late := w.pausing("Create", "receipts/reloads/", func() { old.deliver("bronze/orders/b.csv", orders(2)) })
	w.expect(late.reload(), "loaded loaded")
	w.expectFolders("silver/orders")
	w.expectSilver(1, 2)
}
