package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cupel-data/cupel/runtime/internal/store"
)

// change is what a run does to a table.
type change struct {
	Table  string     `json:"table"`
	Format string     `json:"format"`
	Add    []dataFile `json:"add"`
	Remove []string   `json:"remove,omitempty"`
	// Delta is set for that format, in place of Remove.
	Delta *deltaChange `json:"delta,omitempty"`
}

// plainParquet is the Format of a table that consists of whatever files lie in its folder.
const plainParquet = "parquet"

type dataFile struct {
	staged
	Partition string `json:"partition,omitempty"`
	Rows      int64  `json:"rows"`
	Stats     string `json:"stats,omitempty"`
}

// publish is step 6. It may be done any number of times, by several workers at once. It returns the run's manifest.
func (l *Lake) publish(ctx context.Context, v *verdict) (*Manifest, error) {
	if v.Quarantine != nil {
		if _, err := l.commit(ctx, v.runName, *v.Quarantine); err != nil {
			return nil, err
		}
	}
	switch c := v.Change; c.Format {
	case "":
		return v.Manifest, nil
	case plainParquet:
		// Adding comes first, so that an interrupted replacement shows too many rows for a while, and never too few.
		if err := l.placeAll(ctx, c.Add); err != nil || len(c.Remove) == 0 {
			return v.Manifest, err
		}
		return v.Manifest, l.store.Delete(ctx, c.Remove...)
	case deltaFormat:
		commit, err := l.commit(ctx, v.runName, c)
		if err != nil {
			return nil, err
		}
		return v.Manifest.committed(l.Delta(c.Table), commit)
	default:
		return nil, mistakef("table %s has the format %q, which this program cannot write; upgrade it", c.Table, c.Format)
	}
}

func (l *Lake) placeAll(ctx context.Context, files []dataFile) error {
	return l.fanOut(ctx, len(files), func(ctx context.Context, i int) error { return l.place(ctx, files[i].staged) })
}

// place gives a staged file its fixed name. It stays in staging too, for whoever has to do this again.
func (l *Lake) place(ctx context.Context, file staged) error {
	err := l.store.Copy(ctx, store.Object{Key: file.From, Size: file.Bytes}, file.To, store.CopyOptions{})
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if _, statErr := l.store.Stat(ctx, file.To); !errors.Is(statErr, store.ErrNotFound) {
		return statErr
	}
	return fmt.Errorf("%s cannot be published, since %s is missing: %w", l.URL(file.To), l.URL(file.From), err)
}

// retract is for a worker that finds, after publishing, that a rival has closed the run. A copy that was under way
// all that time may have landed after a later run removed the file.
func (l *Lake) retract(ctx context.Context, v *verdict) error {
	if len(v.Change.Add) == 0 || v.Change.Delta != nil { // where a file counts only if the log says so
		return nil
	}
	head, err := l.head(ctx, v.History)
	if err != nil || head.Number <= v.Claim.Number {
		return err
	}
	live, err := l.liveFiles(ctx, v.History, head.Number)
	if err != nil {
		return err
	}
	var dead []string
	for _, file := range v.Change.Add {
		if _, ok := slices.BinarySearch(live, file.To); !ok {
			dead = append(dead, file.To)
		}
	}
	if len(dead) == 0 {
		return nil
	}
	return l.store.Delete(ctx, dead...)
}
