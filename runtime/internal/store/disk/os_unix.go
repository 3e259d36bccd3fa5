//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// identity tells a file from another that has taken its name.
func identity(info fs.FileInfo) uint64 {
	return info.Sys().(*syscall.Stat_t).Ino
}

func syncDirectory(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	err = dir.Sync()
	// Some network and user-space file systems cannot sync a directory, and change one synchronously instead.
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
