package lake_test

import (
	"context"
	"strings"
	"testing"

	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/lake/stages"
)

func TestABackfillTakesTheFilesThatItFirstFinds(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		w.models[0].Once = true
		w.expect(w.load(), "") // an empty inbox settles nothing
		w.put("bronze/orders/a.csv", orders(1))
		w.put("bronze/orders/b.csv", orders(2))
		w.put("bronze/orders/c.csv", orders(666))

		// One file is begun, as by a command that is then killed. The rest are still owed, and no later one is.
		w.expect(w.command(func(ctx context.Context, l *lake.Lake) error {
			return stages.Do(ctx, l, stages.Task{Stage: stages.Chunk, Model: "orders", File: "bronze/orders/a.csv"})
		}), "")
		w.put("bronze/orders/late.csv", orders(4))
		o := w.load()
		if w.must(o.err); strings.Count(o.statuses(), "loaded") != 2 || strings.Count(o.statuses(), "failed") != 1 {
			t.Fatalf("reported %q", o.statuses())
		}

		w.put("bronze/orders/c.csv", orders(6)) // one that failed may be mended
		o = w.expect(w.load(), "loaded")
		if left := o.results[0]; left.Path != "bronze/orders/late.csv" || !strings.Contains(left.Left.Error(), "once: true") {
			t.Errorf("the late file: %+v", left)
		}
		w.must(w.command(func(ctx context.Context, l *lake.Lake) error {
			tasks, err := stages.Tasks(ctx, l, stages.Chunk)
			if len(tasks) > 0 {
				t.Errorf("pending: %+v", tasks)
			}
			return err
		}).err)
		w.expect(w.load(w.putOutside("orders/named.csv", orders(8))), "loaded")
	})
}
