//go:build linux || darwin || freebsd

package jobs

import (
	"os"
	"path/filepath"
	"syscall"
)

const lockName = "lock"

// hold marks a directory as in use, by a lock that ends with this process. The file gets its name only once it is
// locked, and without one the directory is never taken to be abandoned.
func hold(dir string) (release func()) {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return func() {}
	}
	if syscall.Flock(int(file.Fd()), syscall.LOCK_EX) == nil {
		_ = os.Rename(file.Name(), filepath.Join(dir, lockName))
	}
	return func() { _ = file.Close() }
}

func isAbandoned(dir string) bool {
	file, err := os.OpenFile(filepath.Join(dir, lockName), os.O_RDWR|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
