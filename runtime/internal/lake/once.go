package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/registry"
)

// backfill is the record that closes a model with `once` to new input. For files it is created before the first is
// opened, and lists them, so that whoever finishes an interrupted command loads the same ones. For a stream it is
// created at the end.
type backfill struct {
	versioned
	// Paths are sorted.
	Paths []string `json:"paths"`
}

var errAfterBackfill = errors.New("its model has once: true, and has had its files; to load this one too, name it in the command")

func backfillKey(model *impl.Model) string {
	return fmt.Sprintf("%sbackfills/%s/%s.json", receiptsDir, model.Name, model.Silver.Table)
}

// storedBackfill returns a model's record, or nil. One never changes, so it is read once.
func (l *Lake) storedBackfill(ctx context.Context, model *impl.Model) (*backfill, error) {
	if known, ok := l.backfills.Load(model.Name); ok {
		return known.(*backfill), nil
	}
	b, err := read[backfill](ctx, l.store, backfillKey(model))
	if b != nil {
		l.backfills.Store(model.Name, b)
	}
	return b, err
}

// afterBackfill reports whether a file came too late for its model. It writes nothing.
func (l *Lake) afterBackfill(ctx context.Context, j job) (bool, error) {
	if !j.model.Once || j.source.Named {
		return false, nil
	}
	b, err := l.storedBackfill(ctx, j.model)
	if b == nil {
		return false, err
	}
	_, listed := slices.BinarySearch(b.Paths, j.source.Path)
	return !listed, nil
}

// joinBackfill is afterBackfill for a file that is about to be loaded: the first such file settles which are in time.
func (l *Lake) joinBackfill(ctx context.Context, j job) (late bool, err error) {
	if !j.model.Once || j.source.Named {
		return false, nil
	}
	l.listingBackfill.Lock()
	defer l.listingBackfill.Unlock()
	if b, err := l.storedBackfill(ctx, j.model); err != nil {
		return false, err
	} else if b == nil {
		paths, err := l.inboxOf(ctx, j.model)
		if len(paths) == 0 || err != nil { // a rival has taken the file, which the steps will find
			return false, err
		}
		if _, err := create(ctx, l.store, backfillKey(j.model), &backfill{current, paths}); err != nil {
			return false, err
		}
	}
	return l.afterBackfill(ctx, j)
}

// inboxOf lists a model's files, of every shard and age.
func (l *Lake) inboxOf(ctx context.Context, model *impl.Model) (paths []string, err error) {
	alone, err := registry.Select(registry.New(model), "", "")
	if err != nil {
		return nil, Mistake{err}
	}
	for object, err := range l.store.List(ctx, inboxDir) {
		path := strings.TrimPrefix(object.Key, inboxDir)
		if ignored(path) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if owner, _ := alone.Resolve(path); owner != nil {
			paths = append(paths, object.Key)
		}
	}
	slices.Sort(paths)
	return paths, nil
}

// Backfilled reports whether a stream's model has `once`, and has been drained.
func (l *Lake) Backfilled(ctx context.Context, model *impl.Model) (bool, error) {
	if !model.Once {
		return false, nil
	}
	b, err := l.storedBackfill(ctx, model)
	return b != nil, err
}

// EndBackfill is told that a stream has nothing more to deliver after a Position.
func (l *Lake) EndBackfill(ctx context.Context, model *impl.Model, end Position) error {
	if !model.Once || end.Number == 0 {
		return nil
	}
	_, err := create(ctx, l.store, backfillKey(model), &backfill{current, []string{}})
	return err
}
