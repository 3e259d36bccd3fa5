package jobs

import (
	"os"
	"path/filepath"
	"strings"
)

const scratchPrefix = "cupel-job-"

// newScratch makes a directory for an engine's files, having removed those of processes that were killed.
func newScratch() (dir string, remove func(), err error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", nil, err
	}
	entries, _ := os.ReadDir(temp) // if it cannot be listed, nothing is removed
	for _, entry := range entries {
		if other := filepath.Join(temp, entry.Name()); entry.IsDir() && strings.HasPrefix(entry.Name(), scratchPrefix) && isAbandoned(other) {
			_ = os.RemoveAll(other) // the next job tries again
		}
	}
	if dir, err = os.MkdirTemp(temp, scratchPrefix); err != nil {
		return "", nil, err
	}
	release := hold(dir)
	return dir, func() {
		_ = os.RemoveAll(dir) // as above
		release()
	}, nil
}
