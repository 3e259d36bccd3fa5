package lake_test

import (
	"errors"
	"os"
	"testing"
)

func TestAnAppendedFileThatComesBackIsNotAppendedAgain(t *testing.T) {
	bothWays(t, func(_ *testing.T, w *world) {
		w.onDisk()
		withPolicy(w, "append")
		w.put(inboxFile, orders(1))
		first := w.expect(w.load(), "loaded").manifest()
		w.put(inboxFile, orders(2))
		w.expect(w.load(), "loaded")

		w.expect(w.load(w.store.URL(first.SourceFile)), "duplicate")
		w.rename(first.SourceFile, inboxFile)
		if m := w.expect(w.load(), "duplicate").manifest(); m.DuplicateOf != first.RunID {
			w.t.Errorf("a duplicate of %s, want %s", m.DuplicateOf, first.RunID)
		}
		// As in S3, where the archive holds a copy with a version of its own.
		w.put(first.SourceFile, orders(1))
		w.expect(w.load(w.store.URL(first.SourceFile)), "duplicate")
		w.expectSilver(1, 2)
		w.expectPlaces("archived_bronze/orders/RUN/a.csv", "archived_bronze/orders/RUN/a.csv")

		w.put(first.SourceFile, orders(4))
		w.expect(w.load(w.store.URL(first.SourceFile)), "loaded")
		w.expectSilver(1, 2, 4)
	})
}

func TestOtherBytesUnderAnArchivedFilesVersionAreLoaded(t *testing.T) {
	bothWays(t, func(_ *testing.T, w *world) {
		w.onDisk()
		withPolicy(w, "append")
		w.put(inboxFile, orders(2))
		archived := w.expect(w.load(), "loaded").manifest().SourceFile
		// Rewriting stands in for a file system that gives the inode out again once the archived file has expired.
		path := w.store.URL(archived)
		info, err := os.Stat(path)
		w.must(err)
		w.must(errors.Join(os.WriteFile(path, []byte(orders(4)), 0o666), os.Chtimes(path, info.ModTime(), info.ModTime())))
		w.rename(archived, inboxFile)
		w.expect(w.load(), "loaded")
		w.expectSilver(2, 4)
	})
}
