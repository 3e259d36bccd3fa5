package store

import (
	"fmt"
	"strings"
)

// CheckKey refuses a key that could name something outside a store. Any other name is allowed, since users choose the
// names in a lake's inbox.
func CheckKey(key string) error {
	valid := key != "" && key[0] != '/' && key[len(key)-1] != '/' && !strings.ContainsRune(key, 0)
	for segment := range strings.SplitSeq(key, "/") {
		valid = valid && segment != "." && segment != ".."
	}
	if !valid {
		return fmt.Errorf("the key %q is not a relative path free of . and .. segments", key)
	}
	return nil
}

// CheckDir is CheckKey for a directory, which ends in a slash or is empty for the root.
func CheckDir(dir string) error {
	if dir == "" {
		return nil
	}
	key, ok := strings.CutSuffix(dir, "/")
	if !ok {
		return fmt.Errorf("the directory %q does not end in a slash", dir)
	}
	return CheckKey(key)
}
