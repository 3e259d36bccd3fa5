package lake

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/registry"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// delivery is one version of one source file, or what a supplier has in its stead.
type delivery struct {
	// Path is the file's identity: a key under bronze/, or an absolute path or URL with no symbolic link in it.
	Path string `json:"path"`
	// Alias is the absolute path by which a command named the file, where that led through a symbolic link.
	Alias string `json:"alias,omitempty"`
	// Location is where the bytes are, if not at Path: the file was named where an earlier run had routed it.
	Location string `json:"location,omitempty"`
	// Named is set for a file that a command named. It is never moved.
	Named bool `json:"named,omitempty"`
	// Host is the machine on whose disk a named file lies.
	Host string `json:"host,omitempty"`
	// Follows is set when the records come from a supplier, and is the receipt that they must come straight after.
	// Nothing is then read from Path, or moved.
	Follows *place `json:"follows,omitempty"`

	Size    int64     `json:"size"`
	ModTime time.Time `json:"modified"`
	Version string    `json:"version"`
}

// at returns the delivery as the given version of its file.
func (d delivery) at(object store.Object) delivery {
	d.Size, d.ModTime, d.Version = object.Size, object.ModTime.UTC(), object.Version
	return d
}

// name is the path as users know it: for `match`, `_metadata` and the file's extension.
func (d delivery) name() string { return cmp.Or(d.Alias, d.Path) }

func (d delivery) location() string { return cmp.Or(d.Location, d.Path) }

func (d delivery) sameVersion(other delivery) bool {
	return d.Path == other.Path && d.Size == other.Size && d.Version == other.Version
}

func (d delivery) object(key string) store.Object {
	return store.Object{Key: key, Size: d.Size, ModTime: d.ModTime, Version: d.Version}
}

// describe returns what a model's SQL may know about the delivery.
func (d delivery) describe(models *registry.Selection, model *impl.Model) *impl.Delivery {
	captures := models.Captures(model, strings.TrimPrefix(d.name(), inboxDir))
	return &impl.Delivery{Path: d.name(), Size: d.Size, ModTime: d.ModTime, Captures: captures}
}

// sourceDirs are the lake's folders that hold source files.
var sourceDirs = []string{inboxDir, archivedDir, erroredDir}

// find returns the store that holds a delivery's place and what is there now, or store.ErrNotFound.
func (l *Lake) find(ctx context.Context, d delivery) (store.Store, store.Object, error) {
	for _, dir := range sourceDirs {
		if strings.HasPrefix(d.location(), dir) {
			object, err := l.store.Stat(ctx, d.location())
			return l.store, object, err
		}
	}
	return l.config.Outside(ctx, d.location())
}

// latest returns the delivery that is at d's place now, or store.ErrNotFound.
func (l *Lake) latest(ctx context.Context, d delivery) (delivery, error) {
	_, object, err := l.find(ctx, d)
	if err != nil {
		return d, err
	}
	return d.at(object), nil
}

// openSource reads exactly the delivery's version.
func (l *Lake) openSource(ctx context.Context, d delivery) (store.Reader, error) {
	holder, object, err := l.find(ctx, d)
	if err != nil {
		return nil, err
	}
	return holder.Open(ctx, d.object(object.Key))
}

// presence is whether a delivery is still at its place.
type presence uint8

const (
	present   presence = iota
	withdrawn          // replaced by another version, or taken out of the inbox
	removed            // a named file that is gone, which is its owner's right once it has been read
	elsewhere          // a named file on another machine's disk
)

func (l *Lake) look(ctx context.Context, d delivery) (presence, error) {
	if d.Follows != nil {
		return l.lookAfter(ctx, *d.Follows)
	}
	now, err := l.latest(ctx, d)
	switch {
	case err == nil && now.sameVersion(d):
		return present, nil
	case d.Host != "" && d.Host != hostname():
		return elsewhere, nil
	case errors.Is(err, store.ErrNotFound) && d.Named:
		return removed, nil
	case err == nil || errors.Is(err, store.ErrNotFound):
		return withdrawn, nil
	}
	return present, err
}

func hostname() string {
	name, _ := os.Hostname() // without one, files are taken to be on this machine
	return name
}
