package lake_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/lake/stages"
	"github.com/cupel-data/cupel/runtime/internal/mistake"
	"github.com/cupel-data/cupel/runtime/internal/store"
	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

func TestSourcesNamedLikeARunsOwnFiles(t *testing.T) {
	w := newWorld(t)
	w.onDisk()
	w.models[0].Source.Format = "csv"
	w.put("bronze/orders/errors", orders(1, 2, 3))
	w.put("bronze/orders/metadata.json", orders(11, 12, 13))
	w.expect(w.run(), "loaded loaded")
	if s := w.expectSilver(1, 2, 11, 12); len(s.Manifests) != 2 || len(s.Errors) != 2 {
		t.Errorf("%+v", s)
	}
	w.expectPlaces("archived_bronze/orders/RUN/source/errors", "archived_bronze/orders/RUN/source/metadata.json")
}

func TestRoutedFilesCarryTheirClass(t *testing.T) {
	for text, want := range map[string]store.Class{orders(1): store.Archived, orders(666): store.Errored} {
		w := newWorld(t)
		w.put(inboxFile, text)
		if got := w.store.(*storetest.Memory).Class(w.run().manifest().SourceFile); got != want {
			t.Errorf("class %q, want %q", got, want)
		}
	}
}

func TestMinAge(t *testing.T) {
	w := newWorld(t)
	w.config.MinAge = time.Hour
	deliverFirst(w)
	if o := w.expect(w.run(), ""); len(o.results) != 1 || !errors.Is(o.results[0].Left, lake.ErrTooYoung) {
		t.Errorf("%+v", o)
	}
	w.config.Now = func() time.Time { return time.Now().Add(time.Hour) }
	w.expect(w.run(), "loaded")
}

func TestAnUnreadableFileStaysAndDoesNotStopTheOthers(t *testing.T) {
	w := newWorld(t)
	for i := range 30 {
		w.put(fmt.Sprintf("bronze/orders/locked%d.csv", i), orders(1))
	}
	w.put("bronze/orders/z.csv", orders(2))
	if o := w.refusing("Open", "locked").run(); o.err == nil || mistake.Is(o.err) || o.statuses() != "loaded" {
		t.Errorf("%+v", o)
	}
	if waiting := w.keys("bronze/"); len(waiting) != 30 {
		t.Errorf("waiting: %q", waiting)
	}
}

func TestALakeThatIsDownStopsTheRun(t *testing.T) {
	w := newWorld(t)
	for i := range 300 {
		w.put(fmt.Sprintf("bronze/orders/%d.csv", i), orders(1))
	}
	view := storetest.NewFaulty(w.store).Inject(5, storetest.Crash)
	if o := w.through(view).run(); o.err == nil || view.Count() > 100 {
		t.Errorf("%d operations, and the error %v", view.Count(), o.err)
	}
}

func TestRequestsGrowWithTheWorkAndNotWithTheLake(t *testing.T) {
	w := newWorld(t)
	requests := func(files int) int {
		for i := range files {
			w.put(fmt.Sprintf("bronze/orders/%d-%d.csv", files, i), orders(1, 2, 3))
		}
		view := storetest.NewFaulty(w.store)
		w.must(w.through(view).run().err)
		for _, op := range view.Ops() {
			if op.Name == "List" && op.Key != "bronze/" && !strings.HasPrefix(op.Key, "chunked_bronze/") {
				t.Fatalf("%v grows with the lake", op)
			}
		}
		return view.Count()
	}
	idle, first, few, many := requests(0), requests(1), requests(20), requests(200)
	if again := requests(0); again != idle || few > 20*first || many > 11*few {
		t.Errorf("idle %d then %d; 1, 20 and 200 files: %d, %d, %d", idle, again, first, few, many)
	}
}

func TestARetryWritesOnlyTheChunksThatAreMissing(t *testing.T) {
	w := newWorld(t)
	w.put(inboxFile, orders(2, 4, 6, 8))
	if w.refusing("Create", "chunk_1_metadata").run().err == nil {
		t.Fatal("the fault was not met")
	}
	view := storetest.NewFaulty(w.store)
	w.expect(w.through(view).run(), "loaded")
	if slices.ContainsFunc(view.Ops(), func(op storetest.Op) bool { return op.Name == "Write" && strings.Contains(op.Key, "chunk_0") }) {
		t.Errorf("chunk 0 was written again: %v", view.Ops())
	}
	w.expectSilver(2, 4, 6, 8)
}

func TestARecordFromANewerProgramIsRefused(t *testing.T) {
	w := newWorld(t)
	w.put("receipts/tables/orders.1.json", `{"format_version": 2, "columns": "of another shape"}`)
	deliverFirst(w)
	if err := w.run().err; !mistake.Is(err) || !strings.Contains(err.Error(), "newer") {
		t.Errorf("got %v", err)
	}
	w.expectPlaces(inboxFile)
}

// lockedFolders is a disk with folders in its inbox that may not be listed.
type lockedFolders struct {
	store.Store
	folders []string
}

func (s lockedFolders) List(ctx context.Context, dir string) iter.Seq2[store.Object, error] {
	return func(yield func(store.Object, error) bool) {
		for _, folder := range s.folders {
			if dir == "bronze/" && !yield(store.Object{Key: folder}, fs.ErrPermission) {
				return
			}
		}
		s.Store.List(ctx, dir)(yield)
	}
}

func TestAFolderThatCannotBeListedDoesNotStopTheOthers(t *testing.T) {
	w := newWorld(t)
	w.put(inboxFile, orders(1))
	w.expect(w.through(lockedFolders{w.store, []string{"bronze/.ssh/"}}).run(), "loaded")

	w.put("bronze/orders/b.csv", orders(2))
	locked := w.through(lockedFolders{w.store, []string{"bronze/locked/"}})
	listing := locked.command(func(ctx context.Context, l *lake.Lake) error {
		tasks, err := stages.Tasks(ctx, l, stages.Chunk)
		if len(tasks) != 1 {
			t.Errorf("tasks: %+v", tasks)
		}
		return err
	})
	if listing.err != nil || len(listing.results) != 1 || !errors.Is(listing.results[0].Left, fs.ErrPermission) {
		t.Errorf("listing the tasks gave %+v", listing)
	}
	if o := locked.run(); !errors.Is(o.err, fs.ErrPermission) || o.results[0].Path != "bronze/locked/" {
		t.Errorf("the run gave %+v", o)
	}
	w.expectSilver(1, 2)
}

func TestAPathThatIsNotUTF8IsRefused(t *testing.T) {
	bothWays(t, func(t *testing.T, w *world) {
		const latin1 = "orders/caf\xe9.csv"
		w.put("bronze/"+latin1, orders(1))
		if o := w.expect(w.load(), ""); len(o.results) != 1 || !strings.Contains(fmt.Sprint(o.results[0].Left), "rename it") {
			t.Errorf("in the inbox: %+v", o.results)
		}
		if o := w.load(w.putOutside(latin1, orders(1))); !mistake.Is(o.err) {
			t.Errorf("named: %+v", o)
		}
		w.expectSilver()
	})
}
