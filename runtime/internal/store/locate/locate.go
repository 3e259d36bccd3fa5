// Package locate turns the locations that users type, a path or s3://bucket/key, into stores.
//
// Its errors are of three kinds: store.ErrNotFound when nothing is there, ErrInvalid when the location cannot serve,
// and otherwise an outage.
package locate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/cupel-data/cupel/runtime/internal/store"
	"github.com/cupel-data/cupel/runtime/internal/store/disk"
)

// ErrInvalid is matched by the error for a location that no retry will mend.
var ErrInvalid = errors.New("invalid location")

// Lake opens a directory or s3://bucket/prefix. With create, a missing directory is made. A bucket never is, and any
// prefix of one that exists is a lake, if an empty one.
func Lake(ctx context.Context, location string, create bool) (store.Store, error) {
	if isURL(location) {
		return remoteLake(ctx, location)
	}
	if location == "" {
		return nil, invalid("the lake's location is empty: give a directory or s3://bucket/prefix")
	}
	if info, err := os.Stat(location); errors.Is(err, syscall.ENOTDIR) || err == nil && !info.IsDir() {
		return nil, invalid("the lake %s is not a directory", location)
	}
	open := disk.Open
	if create {
		open = disk.Make
	}
	lake, err := open(location)
	if errors.Is(err, store.ErrNotFound) {
		return nil, missing("the lake %s does not exist", location)
	}
	if err != nil {
		return nil, err
	}
	return lake, nil
}

// File finds a named file: a path or s3://bucket/key. Symbolic links are followed, so the store's URL of the object's
// key is the same however the file was named.
func File(ctx context.Context, name string) (store.Store, store.Object, error) {
	open := localFile
	if isURL(name) {
		open = remoteFile
	}
	holder, object, err := open(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		err = missing("the file %s does not exist", name)
	}
	if err != nil {
		return nil, store.Object{}, err
	}
	return holder, object, nil
}

func localFile(ctx context.Context, name string) (store.Store, store.Object, error) {
	path, err := regularFile(name)
	if err != nil {
		return nil, store.Object{}, err
	}
	dir, err := disk.Open(filepath.Dir(path))
	if err != nil {
		return nil, store.Object{}, err
	}
	object, err := dir.Stat(ctx, filepath.Base(path))
	return dir, object, err
}

// regularFile returns the real path of a file.
func regularFile(name string) (string, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return "", store.ErrNotFound
	case err != nil:
		return "", err
	case info.IsDir():
		return "", invalid("%s is a directory: name the files in it", name)
	case !info.Mode().IsRegular():
		return "", invalid("%s is a pipe or a device: save its contents to a file, and name that", name)
	}
	// Links are resolved before the path is made absolute, which would cancel "link/.." by its spelling alone.
	path, err := filepath.EvalSymlinks(name)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, path), err
}

// isURL is false of a Windows drive, whose name has one letter.
func isURL(location string) bool {
	scheme, _, found := strings.Cut(location, "://")
	return found && len(scheme) > 1 && !strings.ContainsAny(scheme, `/\`)
}

// refusal is a whole sentence for the user that still matches its kind.
type refusal struct {
	kind    error
	message string
}

func (r *refusal) Error() string { return r.message }
func (r *refusal) Unwrap() error { return r.kind }

func invalid(format string, args ...any) error {
	return &refusal{ErrInvalid, fmt.Sprintf(format, args...)}
}

func missing(format string, args ...any) error {
	return &refusal{store.ErrNotFound, fmt.Sprintf(format, args...)}
}
