package lake_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

type quarantinedRow struct {
	ID        *int64  `parquet:"id"`
	Region    *string `parquet:"region"`
	Amount    *int64  `parquet:"amount"`
	Rejection struct {
		SourceFile string `parquet:"source_file"`
		Row        int64  `parquet:"row"`
		Raw        string `parquet:"raw"`
		Errors     []struct {
			Rule string `parquet:"rule"`
		} `parquet:"errors,list"`
	} `parquet:"_rejection"`
}

func orNull[T any](value *T) any {
	if value == nil {
		return "null"
	}
	return *value
}

// quarantined returns a sorted line for each row of the quarantine table, which must exist.
func (w *world) quarantined() (lines []string) {
	w.t.Helper()
	w.must(w.command(func(ctx context.Context, l *lake.Lake) error {
		s, err := l.Tables.Snapshot(ctx, "bad")
		for i := 0; err == nil && i < len(s.Files); i++ {
			for _, row := range readRows[quarantinedRow](w, s.Files[i].Key) {
				r := row.Rejection
				lines = append(lines, fmt.Sprintf("%v %v %v: %s row %d %s %v", orNull(row.ID), orNull(row.Region), orNull(row.Amount),
					strings.TrimPrefix(r.SourceFile, "bronze/orders/"), r.Row, r.Raw, r.Errors))
			}
		}
		return err
	}).err)
	slices.Sort(lines)
	return lines
}

// Each step is done undisturbed, and on a copy that is killed at each store operation of its later half, which publishes.
func TestTheQuarantineTableHoldsWhatIsRejectedAtPresent(t *testing.T) {
	const (
		a3    = "3 odd -3: a.csv row 2 3,odd,-3 [{amount.min}]"
		aText = "null even 8: a.csv row 5 x,even,8 [{id.parse}]"
		a13   = "13 odd -13: a.csv row 1 13,odd,-13 [{amount.min}]"
		b23   = "23 odd -23: b.csv row 3 23,odd,-23 [{amount.min}]"
		bCut  = "null null null: b.csv row 4 9,odd [{record.malformed}]"
	)
	for name, format := range map[string]string{"beside Parquet": "", "beside Delta": "delta"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			use := func(name string) {
				w.correct(model(name))
				w.models[0].QuarantineTable, w.models[0].Silver.Format, w.models[0].Source.OnRedelivery = "bad", format, "replace"
			}
			step := func(name string, operate func(*world) outcome, want ...string) string {
				t.Helper()
				start, counter := w.fork(), storetest.NewFaulty(w.store)
				o := operate(w.through(counter))
				if w.must(o.err); !slices.Equal(w.quarantined(), want) {
					t.Fatalf("%s (-want +got):\n%s", name, cmp.Diff(want, w.quarantined()))
				}
				for n := counter.Count() / 2; format == "delta" && n <= counter.Count(); n++ {
					killed := start.fork()
					operate(killed.through(storetest.NewFaulty(killed.store).Inject(n, storetest.Crash)))
					if killed.must(operate(killed).err); !slices.Equal(killed.quarantined(), want) {
						t.Fatalf("%s, killed at operation %d: %q", name, n, killed.quarantined())
					}
				}
				return o.manifest().RunID
			}
			load := func(w *world) outcome { return w.load() }

			use("orders")
			w.put("bronze/orders/clean.csv", orders(100))
			step("a clean file", load)
			w.put(inboxFile, orders(1, 3, 2, 4)+"x,even,8\n")
			w.staged = true
			step("a file of two chunks, in stages", load, a3, aText)
			w.staged = false
			w.put("bronze/orders/b.csv", orders(20, 22, 23)+"9,odd\n")
			b := step("another path", load, b23, a3, aText, bCut)
			w.put("bronze/orders/c.csv", orders(30, 32, 33, 666))
			w.put(inboxFile, orders(13, 14))
			step("a failed file and a replacement", load, a13, b23, bCut)

			use("refunds")
			step("a replay", func(w *world) outcome { return w.replay(b) }, a13, bCut)
			step("an unload", func(w *world) outcome { return w.unload(b) }, a13)
			w.must(w.reload().err)
			if rows := w.quarantined(); len(rows) > 0 {
				t.Errorf("after a reload that rejects nothing: %q", rows)
			}
		})
	}
}
