package disk

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The store's own files are named .cupel-<seconds>-<random>.tmp. The dot hides them from Spark and other readers of a
// table. The name holds the time because a hard link has its original's.
const (
	hiddenPrefix = ".cupel-"
	hiddenSuffix = ".tmp"
)

func hiddenPath(dir string) string {
	return filepath.Join(dir, fmt.Sprintf("%s%d-%016x%s", hiddenPrefix, time.Now().Unix(), rand.Uint64(), hiddenSuffix))
}

// parseHidden tells whether a name is one of the store's own, and when it was made.
func parseHidden(name string) (made time.Time, ok bool) {
	rest, ok := strings.CutPrefix(name, hiddenPrefix)
	if !ok || !strings.HasSuffix(name, hiddenSuffix) {
		return time.Time{}, false
	}
	digits, _, _ := strings.Cut(rest, "-")
	seconds, err := strconv.ParseInt(digits, 10, 64)
	return time.Unix(seconds, 0), err == nil
}

// RemoveAbandoned clears away what killed processes left unfinished anywhere in the store, if they began it before
// the given time, and returns how many such files there were.
func (s *Store) RemoveAbandoned(ctx context.Context, before time.Time) (int, error) {
	removed := 0
	// The separator makes the walk enter a root that is a symbolic link.
	err := filepath.WalkDir(s.root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if absent(err) || os.IsPermission(err) {
			return nil
		}
		if err != nil {
			return err
		}
		if made, hidden := parseHidden(entry.Name()); !hidden || !made.Before(before) {
			return ctx.Err()
		}
		removed++
		if !entry.IsDir() {
			return remove(path)
		}
		if _, err := s.settle(path); err != nil {
			return err
		}
		return fs.SkipDir
	})
	return removed, err
}
