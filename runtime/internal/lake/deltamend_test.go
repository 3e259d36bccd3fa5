package lake_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/lake/mend"
)

// deliverTwoToDelta loads an odd row, and from another path an even row beside an odd one that is rejected. Then it
// corrects the model.
func deliverTwoToDelta(t *testing.T, mode string) (w *world, odd, flawed string) {
	w = newWorld(t)
	silver := &w.models[0].Silver
	silver.Format, silver.Mode = "delta", mode
	flawed = w.deliver("bronze/orders/flawed.csv", orders(2, 3))
	odd = w.deliver("bronze/orders/odd.csv", orders(1))
	corrected := mended()
	corrected.Silver = *silver
	w.correct(corrected)
	return w, odd, flawed
}

func TestAMendLosesNoRowToAnotherPathsPartition(t *testing.T) {
	w, odd, flawed := deliverTwoToDelta(t, "replace_partitions")
	if m := w.expect(w.replay(flawed), "failed").manifest(); !strings.Contains(m.Error, "region=odd") {
		t.Errorf("failed with %q", m.Error)
	}
	reloaded := w.fork().reload() // the two paths side by side
	slices.SortFunc(reloaded.results, func(a, b lake.Result) int { return strings.Compare(a.Path, b.Path) })
	w.expect(reloaded, "failed loaded")
	w.expect(w.unload(odd), "unloaded")
	if m := w.expect(w.replay(flawed), "loaded").manifest(); m.Metrics.Loaded != 1 || len(m.OutputFiles) != 1 {
		t.Errorf("loaded %d rows in %d files", m.Metrics.Loaded, len(m.OutputFiles))
	}
}

func TestADryReplayKnowsThatItsRowsWereOverwritten(t *testing.T) {
	w, _, flawed := deliverTwoToDelta(t, "overwrite")
	w.refuses(w.command(func(ctx context.Context, l *lake.Lake) error { return mend.Replay(ctx, l, flawed, true) }), "have replaced them")
}
