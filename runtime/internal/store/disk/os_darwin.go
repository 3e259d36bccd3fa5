package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

func startWriteBack(*os.File, int64, int64) {}

func renameExclusive(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
