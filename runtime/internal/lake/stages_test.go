package lake_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/lake/catalog"
	"github.com/cupel-data/cupel/runtime/internal/lake/stages"
	"github.com/cupel-data/cupel/runtime/internal/mistake"
	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

func (w *world) tasks(stage string) (tasks []stages.Task) {
	w.t.Helper()
	view := storetest.NewFaulty(w.store)
	w.must(w.through(view).command(func(ctx context.Context, l *lake.Lake) (err error) {
		tasks, err = stages.Tasks(ctx, l, stage)
		return err
	}).err)
	if view.Count() != view.Count("Stat", "List", "Get") {
		w.t.Fatalf("listing tasks did more than read: %v", view.Ops())
	}
	return tasks
}

func (w *world) do(task stages.Task) outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error { return stages.Do(ctx, l, task) })
}

// loadOnlyTheInbox loads the inbox by tasks, which unlike `run` and `load` leave other runs alone.
func (w *world) loadOnlyTheInbox() outcome {
	earlier := w.keys("chunked_bronze/")
	o := w.chunk().then(w.bronze())
	for _, task := range w.tasks("load") {
		if !slices.ContainsFunc(earlier, func(key string) bool { return strings.Contains(key, task.RunID) }) {
			o = o.then(w.do(task))
		}
	}
	return o
}

func TestStagesAndChunkSizesGiveTheSameRowsAndMetrics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ids := make([]int, 400)
	for i := range ids {
		ids[i] = random.IntN(300)
	}
	copy(ids[20:], []int{3, 13, 23, 33, 43, 53, 63, 73, 83, 93, 103, 113, 123, 133}) // whole chunks are rejected

	for _, onFail := range []impl.Action{impl.Warn, impl.Drop} {
		want, repeats := map[string][]int64{}, int64(0)
		for i, id := range ids {
			repeated := id%10 != 3 && slices.Contains(ids[:i], id)
			if repeated {
				repeats++
			}
			if dir := "silver/orders/region=" + []string{"even", "odd"}[id%2]; id%10 != 3 && (!repeated || onFail == impl.Warn) {
				want[dir] = append(want[dir], int64(id))
			}
		}
		var first *catalog.Manifest
		var firstErrors []string
		for _, size := range []int64{1000, 64, 5} {
			for _, staged := range []bool{false, true} {
				w := newWorld(t)
				w.staged, w.config.ChunkSize, w.config.Workers = staged, size, 3
				withUnique(w, onFail)
				w.put(inboxFile, orders(ids...))
				m, s := w.expect(w.load(), "loaded").manifest(), w.state()
				if m.Metrics.OutputBytes = 0; first == nil {
					first, firstErrors = m, s.Errors
				}
				diff := cmp.Diff(want, s.Silver) + cmp.Diff(firstErrors, s.Errors) + cmp.Diff(first.Metrics, m.Metrics) +
					cmp.Diff(first.Warnings, m.Warnings) + cmp.Diff(repeats, m.Metrics.Rules["unique"])
				if diff != "" {
					t.Fatalf("action %d, chunks of %d, staged %v (-want +got):\n%s", onFail, size, staged, diff)
				}
			}
		}
	}
}

func TestAFatalRuleReportsItsLowestRowAndKeepsTheErrors(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		w.put(inboxFile, orders(1, 2, 3, 4, 666, 6, 7, 666))
		if m := w.expect(w.load(), "failed").manifest(); !strings.Contains(m.Error, "row 5") || len(m.OutputFiles) > 0 {
			t.Errorf("%+v", m)
		}
		if diff := cmp.Diff([]string{"3: 3,odd,-3", "5: 666,even,666", "8: 666,even,666"}, w.expectSilver().Errors); diff != "" {
			t.Error(diff)
		}
		w.expectPlaces("errored_bronze/orders/RUN/a.csv")
	})
}

func TestChunkMetadataIsAsDocumented(t *testing.T) {
	w := newWorld(t)
	w.put(inboxFile, orders(2, 3))
	w.expect(w.chunk(), "")
	task := w.tasks("bronze")[0]
	dir := fmt.Sprintf("chunked_bronze/orders/%s/%s/", task.RunID, task.Plan)
	if rows := readRows[errorRow](w, dir+"chunk_0.parquet"); !slices.Equal(rows, []errorRow{{1, "2,even,2"}, {2, "3,odd,-3"}}) {
		t.Errorf("the raw chunk holds %v", rows)
	}
	w.expect(w.bronze(), "")
	var got struct {
		Parent    string   `json:"parent_metadata_s3_path"`
		Model     string   `json:"data_source"`
		Input     string   `json:"input_chunk_s3_path"`
		Processed string   `json:"output_processed_s3_path"`
		Files     []string `json:"output_files"`
		Errors    string   `json:"errors_s3_path"`
		Metrics   struct{ Read int }
	}
	w.must(json.Unmarshal(w.get(dir+"chunk_0_metadata.json"), &got))
	if got.Parent != "archived_bronze/orders/"+task.RunID+"/metadata.json" || got.Model != "orders" || got.Metrics.Read != 2 ||
		got.Input != dir+"chunk_0.parquet" || slices.Contains(w.keys(dir), got.Input) ||
		!strings.HasSuffix(got.Processed, "chunk_0_processed.parquet") || !slices.Equal(got.Files, []string{got.Processed}) ||
		len(readRows[silverRow](w, got.Processed)) != 1 || len(readRows[errorRow](w, got.Errors)) != 1 {
		t.Errorf("%+v", got)
	}
}

func TestTasksMayBeDoneTwiceAndLate(t *testing.T) {
	w := newWorld(t)
	w.put(inboxFile, orders(1, 2, 4, 5, 6, 7, 8))
	w.put("bronze/orders/b.csv", orders(10))
	var all []stages.Task
	for i, stage := range stages.All {
		tasks := w.tasks(stage)
		if want := []int{2, 4, 2}[i]; len(tasks) != want {
			t.Fatalf("%s has the tasks %+v, want %d", stage, tasks, want)
		}
		all = append(all, tasks...)
		for _, task := range slices.Backward(all) {
			w.must(w.do(task).then(w.do(task)).err)
		}
		if left := w.tasks(stage); len(left) > 0 {
			t.Fatalf("%s still has the tasks %+v", stage, left)
		}
	}
	w.expectSilver(1, 2, 4, 5, 6, 7, 8, 10)
}

func TestShardsShareTheWorkWithoutOverlap(t *testing.T) {
	w := newWorld(t)
	var want []int64
	for i := range 12 {
		w.put(fmt.Sprintf("bronze/orders/%d.csv", i), orders(10*i, 10*i+1, 10*i+2, 10*i+4))
		want = append(want, int64(10*i), int64(10*i+1), int64(10*i+2), int64(10*i+4))
	}
	for i, stage := range []func(*world) outcome{func(w *world) outcome { return w.chunk() }, (*world).bronze, (*world).conclude} {
		whole, shares := len(w.tasks(stages.All[i])), 0
		for index := range 3 {
			shard := w.through(w.store)
			shard.config.Shard = lake.Shard{Index: index, Count: 3}
			listed, o := len(shard.tasks(stages.All[i])), stage(shard)
			if w.must(o.err); listed != len(o.results) {
				t.Errorf("shard %d of %s listed %d tasks and did %d", index, stages.All[i], listed, len(o.results))
			}
			if shares += listed; listed == whole {
				t.Errorf("shard %d of %s took all %d tasks", index, stages.All[i], whole)
			}
		}
		if shares != whole {
			t.Errorf("the shards of %s took %d of %d tasks", stages.All[i], shares, whole)
		}
	}
	w.expectSilver(want...)
}

func TestAMissingStagedFileIsAnOutageAndTheNextRunMendsIt(t *testing.T) {
	for _, lost := range []string{"chunk_1.parquet", "chunk_0_processed.parquet", "chunk_0_errors.parquet", "_keys"} {
		w := newWorld(t)
		w.staged = true
		deliverFirst(w)
		lose := func() {
			for _, key := range w.keys("chunked_bronze/") {
				if strings.HasSuffix(key, lost) {
					w.must(w.store.Delete(t.Context(), key))
				}
			}
		}
		w.must(w.chunk().err)
		lose()
		o := w.bronze()
		lose()
		if o = o.then(w.conclude()); o.err == nil || mistake.Is(o.err) || o.statuses() != "" {
			t.Fatalf("without %s: %+v", lost, o)
		}
		w.expectPlaces(inboxFile)
		w.expect(w.load(), "loaded")
		w.expectSilver(1, 2, 4)
	}
}
