package disk

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// identity is the creation time, since Windows gives a file's index only to those who open it.
func identity(info fs.FileInfo) uint64 {
	return uint64(info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
}

// syncDirectory does nothing: os cannot open a directory for syncing here, and NTFS journals changes of names.
func syncDirectory(string) error { return nil }

func startWriteBack(*os.File, int64, int64) {}

func renameExclusive(from, to string) error {
	source, err := windows.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	target, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	return windows.MoveFileEx(source, target, windows.MOVEFILE_WRITE_THROUGH)
}
