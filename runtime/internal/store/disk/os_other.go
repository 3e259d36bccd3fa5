//go:build unix && !linux && !darwin

package disk

import (
	"errors"
	"os"
)

func startWriteBack(*os.File, int64, int64) {}

func renameExclusive(string, string) error { return errors.ErrUnsupported }
