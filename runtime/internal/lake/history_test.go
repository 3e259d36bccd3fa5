package lake_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/store"
	"github.com/cupel-data/cupel/runtime/internal/store/disk"
	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

// onDisk moves a new world to a directory, where a file keeps its inode and time when it is renamed.
func (w *world) onDisk() {
	s, err := disk.Open(w.t.TempDir())
	w.must(err)
	w.store, w.outside = s, nil
}

func (w *world) rename(from, to string) {
	w.t.Helper()
	w.must(os.Rename(w.store.URL(from), w.store.URL(to)))
}

// pausing returns the world of a worker that lets others act just before its first operation of that name on a key that
// holds the text.
func (w *world) pausing(name, text string, others func()) *world {
	paused := false
	once := sync.OnceFunc(func() { paused = true; others() })
	w.t.Cleanup(func() {
		if !paused {
			w.t.Errorf("there was no %s of %s", name, text)
		}
	})
	return w.through(storetest.NewFaulty(w.store).Before(func(op storetest.Op) error {
		if op.Name == name && strings.Contains(op.Key, text) {
			once()
		}
		return nil
	}))
}

// refusing returns the world of a worker whose operations of that name fail on keys that hold the text.
func (w *world) refusing(name, text string) *world {
	return w.through(storetest.NewFaulty(w.store).Before(func(op storetest.Op) error {
		if op.Name == name && strings.Contains(op.Key, text) {
			return fs.ErrPermission
		}
		return nil
	}))
}

func TestAFileComesBackAfterAnotherReplacedIt(t *testing.T) {
	bothWays(t, func(_ *testing.T, w *world) {
		w.onDisk()
		withPolicy(w, "replace")
		w.put(inboxFile, orders(1, 2))
		first := w.expect(w.load(), "loaded").manifest()
		w.put(inboxFile, orders(12))
		w.expect(w.load(), "loaded")
		w.expectSilver(12)

		w.rename(first.SourceFile, inboxFile)
		again := w.expect(w.load(), "loaded").manifest()
		w.expectSilver(1, 2)
		w.rename(again.SourceFile, inboxFile)
		w.expect(w.load(), "duplicate")
		w.expectSilver(1, 2)
		w.expectPlaces("archived_bronze/orders/RUN/a.csv", "archived_bronze/orders/RUN/a.csv")
	})
}

func TestReplaceRemovesAllThatWasAppended(t *testing.T) {
	w := newWorld(t)
	withPolicy(w, "append")
	w.put("bronze/orders/other.csv", orders(100))
	w.expect(w.run(), "loaded")
	for i, id := range []int{1, 2, 2, 4, 5, 5, 5, 6, 7, 8, 9} {
		w.put(inboxFile, orders(id))
		w.expect(w.run(), map[bool]string{true: "duplicate", false: "loaded"}[i == 2 || i == 5 || i == 6])
	}
	w.expectSilver(1, 2, 4, 5, 6, 7, 8, 9, 100)
	withPolicy(w, "replace")
	w.put(inboxFile, orders(20))
	if m := w.expect(w.run(), "loaded").manifest(); len(m.RemovedFiles) != 8 {
		t.Errorf("removed %q", m.RemovedFiles)
	}
	w.put(inboxFile, orders(22))
	if m := w.expect(w.run(), "loaded").manifest(); len(m.RemovedFiles) != 1 {
		t.Errorf("removed %q", m.RemovedFiles)
	}
	w.expectSilver(22, 100)
}

func TestAFailedFileIsRetried(t *testing.T) {
	bothWays(t, func(_ *testing.T, w *world) {
		w.onDisk()
		w.put(inboxFile, orders(1, 666))
		for range 2 {
			w.rename(w.expect(w.load(), "failed").manifest().SourceFile, inboxFile)
		}
		w.models = []*impl.Model{mended()}
		w.expect(w.load(), "loaded")
		if s := w.expectSilver(1, 666); len(s.Manifests) != 3 {
			w.t.Errorf("manifests: %q", s.Manifests)
		}
		w.expectPlaces("archived_bronze/orders/RUN/a.csv")
	})
}

func TestAFailedMoveIsMendedAndNotTakenForARetry(t *testing.T) {
	for _, c := range []struct{ text, first, second, place string }{
		{orders(1), "loaded", "duplicate", "archived_bronze/orders/RUN/a.csv"},
		{orders(666), "failed", "failed", "errored_bronze/orders/RUN/a.csv"},
	} {
		for _, op := range []string{"Copy", "DeleteVersion"} {
			w := newWorld(t)
			w.onDisk()
			w.put(inboxFile, c.text)
			for _, status := range []string{c.first, c.second} {
				m := w.expect(w.refusing(op, "a.csv").run(), status).manifest()
				if !strings.Contains(strings.Join(m.Warnings, " "), "still in bronze/") {
					t.Errorf("%s: warnings: %q", op, m.Warnings)
				}
			}
			m := w.expect(w.run(), c.second).manifest()
			w.expectPlaces(c.place)
			if s := w.state(); len(s.Manifests) != 1 || len(s.Staging) > 0 {
				t.Errorf("%s: %+v", op, s)
			}
			w.rename(m.SourceFile, inboxFile)
			if again := w.expect(w.run(), c.second).manifest(); (again.RunID != m.RunID) != (c.first == "failed") {
				t.Errorf("%s: after run %s of a %s file, putting it back gave run %s", op, m.RunID, c.first, again.RunID)
			}
		}
	}
}

func TestOtherBytesUnderADeletedFilesVersionAreLoaded(t *testing.T) {
	w := newWorld(t)
	w.onDisk()
	withPolicy(w, "append")
	w.models[0].Source.AfterLoad = "delete"
	w.put(inboxFile, orders(2))
	// A second link stands in for a file system that gives the inode out again.
	path, spare := w.store.URL(inboxFile), w.store.URL("bronze/.spare")
	info, err := os.Stat(path)
	w.must(errors.Join(err, os.Link(path, spare)))
	w.expect(w.run(), "loaded")
	w.must(errors.Join(os.WriteFile(spare, []byte(orders(4)), 0o666), os.Chtimes(spare, info.ModTime(), info.ModTime())))
	w.rename("bronze/.spare", inboxFile)
	w.expect(w.run(), "loaded")
	w.expectSilver(2, 4)
}

// On a disk a worker can read an overwritten file to its end.
func TestASlowWorkerDoesNotReplaceNewRowsWithOld(t *testing.T) {
	for _, pause := range [][2]string{{"Reader.Read", "a.csv"}, {"Create", "verdict"}, {"Create", "receipts/paths"}, {"Copy", "silver/"}} {
		w := newWorld(t)
		w.onDisk()
		withPolicy(w, "replace")
		w.put(inboxFile, orders(1))
		w.must(w.pausing(pause[0], pause[1], func() {
			w.put(inboxFile, orders(2))
			w.must(w.loadOnlyTheInbox().err)
		}).run().err)
		w.expectSilver(2)
	}
}

// The rival has another model, and dies having published.
func TestAWorkerObeysARivalsVerdict(t *testing.T) {
	w := newWorld(t)
	deliverFirst(w)
	w.expect(w.pausing("Create", "verdict", func() {
		rival := w.refusing("Create", "/metadata.json")
		rival.models = []*impl.Model{mended()}
		if rival.run().err == nil {
			t.Error("the rival got through")
		}
	}).run(), "loaded")
	if s := w.expectSilver(1, 2, 3, 4); len(s.Errors) > 0 {
		t.Errorf("loaded rows are rejected too: %q", s.Errors)
	}
}

// A is loaded; B is decided; A arrives again and is a duplicate; only then does B's worker go on.
func TestAnOlderDeliveryDoesNotOvertakeADuplicate(t *testing.T) {
	w := newWorld(t)
	withPolicy(w, "replace")
	w.put(inboxFile, orders(1))
	w.expect(w.run(), "loaded")
	w.put(inboxFile, orders(2))
	w.must(w.pausing("Create", "receipts/paths", func() {
		w.put(inboxFile, orders(1))
		w.expect(w.loadOnlyTheInbox(), "duplicate")
	}).run().err)
	w.expectSilver(1)
}

// lateCopy is a server whose copies into silver read their source, and land only after a while.
type lateCopy struct {
	store.Store
	meanwhile func()
}

func (s lateCopy) Copy(ctx context.Context, from store.Object, to string, options store.CopyOptions) error {
	if !strings.HasPrefix(to, "silver/") {
		return s.Store.Copy(ctx, from, to, options)
	}
	data, err := s.Get(ctx, from.Key)
	if err != nil {
		return err
	}
	s.meanwhile()
	return s.Put(ctx, to, data)
}

func TestALateCopyDoesNotBringBackReplacedRows(t *testing.T) {
	w := newWorld(t)
	withPolicy(w, "replace")
	w.put(inboxFile, orders(1))
	w.must(w.through(lateCopy{w.store, func() {
		w.expect(w.run(), "loaded")
		w.put(inboxFile, orders(2))
		w.expect(w.run(), "loaded")
	}}).run().err)
	w.expectSilver(2)
}

func TestANamedFileIsTheSameFromAnywhere(t *testing.T) {
	w := newWorld(t)
	w.onDisk()
	root := t.TempDir()
	file := filepath.Join(root, "orders", "a.csv")
	w.must(errors.Join(os.Mkdir(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(orders(1)), 0o666),
		os.Symlink(root, filepath.Join(root, "link"))))
	m := w.expect(w.run(file), "loaded").manifest()
	if real, _ := filepath.EvalSymlinks(file); m.InputRawFile != filepath.ToSlash(real) || m.SourceFile != m.InputRawFile {
		t.Errorf("the manifest puts the file at %s and %s", m.InputRawFile, m.SourceFile)
	}
	t.Chdir(filepath.Join(root, "link", "orders"))
	for _, name := range []string{"a.csv", "../orders/./a.csv", filepath.Join(root, "link", "link", "orders", "a.csv")} {
		w.expect(w.run(name), "duplicate")
	}
	w.expectSilver(1)
	w.expectPlaces()
}

func TestNamingAFileInTheLakeLoadsItOnce(t *testing.T) {
	w := newWorld(t)
	w.onDisk()
	w.put(inboxFile, orders(1))
	w.expect(w.run(w.store.URL(inboxFile)), "loaded")
	w.expectPlaces(inboxFile)
	archived := w.expect(w.run(), "duplicate").manifest().SourceFile
	w.expect(w.run(w.store.URL(archived)), "duplicate")

	w.put("bronze/orders/b.csv", orders(666))
	errored := w.expect(w.run(), "failed").manifest().SourceFile
	w.models = []*impl.Model{mended()}
	w.expect(w.run(w.store.URL(errored)), "loaded")
	w.rename(errored, "bronze/orders/b.csv")
	w.expect(w.run(), "duplicate")
	w.expectSilver(1, 666)
}

func TestANamedFileMayGoOnceItIsCut(t *testing.T) {
	w := newWorld(t)
	w.expect(w.chunk(w.putOutside("orders/a.csv", orders(1, 2))), "")
	w.must(w.outside.Delete(t.Context(), "orders/a.csv"))
	w.expect(w.run().then(w.bronze()).then(w.conclude()), "loaded")
	w.expectSilver(1, 2)
}

func TestANewTableStartsANewHistory(t *testing.T) {
	w := newWorld(t)
	file := w.putOutside("orders/a.csv", orders(1))
	w.expect(w.run(file), "loaded")
	w.models[0].Silver.Table = "orders_v2"
	w.expect(w.run(file).then(w.run(file)), "loaded duplicate")
	w.expectSilver(1, 1)
}

func TestTheArchiveMayBeClearedOut(t *testing.T) {
	w := newWorld(t)
	redeliver("replace", orders(12))(w)
	w.must(w.store.Sweep(t.Context(), "archived_bronze/"))
	w.expect(w.run(), "loaded")
	w.expectSilver(12)
}
