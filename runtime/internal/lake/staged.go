package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/internal/source/stored"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/pipeline"
	"github.com/cupel-data/cupel/runtime/internal/progress"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// errStagingLost says that a file which an undecided run had staged is missing or damaged. That is never the source's
// fault: the run is abandoned, and the source gets a new one.
var errStagingLost = errors.New("a staged file is missing or damaged")

// dropsRepeats reports whether a row's fate depends on all the rows before it, so that chunks must be done in order.
func dropsRepeats(model *impl.Model) bool {
	return slices.ContainsFunc(model.Checks, func(c impl.Check) bool { return c.Kind == impl.Unique && c.OnFail == impl.Drop })
}

// leavesKeysToGate reports whether a plan's chunks are done unaware of one another, so that only the gate can count
// the keys that repeat.
func leavesKeysToGate(model *impl.Model, p *plan) bool { return p.Staged && !dropsRepeats(model) }

// workChunk is step 2 for one raw chunk. It reports whether the chunk was still to do.
func (l *Lake) workChunk(ctx context.Context, r *run, p *plan, chunk int, seen *pipeline.Seen) (bool, error) {
	metadataKey, rawKey := p.Dir.metadataKey(chunk), p.Dir.rawKey(chunk)
	if done, err := read[chunkMetadata](ctx, l.store, metadataKey); done != nil || err != nil {
		return false, err
	}
	err := l.mapRawChunk(ctx, r, p, rawKey, seen)
	if err == nil {
		_ = l.store.Delete(ctx, rawKey) // or else it goes with the rest of the staging
		return true, nil
	}
	// A rival deletes the raw chunk once it has done it.
	if done, readErr := read[chunkMetadata](ctx, l.store, metadataKey); done != nil || readErr != nil {
		return false, readErr
	}
	if _, statErr := l.store.Stat(ctx, rawKey); errors.Is(statErr, store.ErrNotFound) || feed.IsBadInput(err) {
		return false, fmt.Errorf("%w: %s: %s", errStagingLost, l.URL(rawKey), err.Error())
	}
	return false, err
}

func (l *Lake) mapRawChunk(ctx context.Context, r *run, p *plan, key string, seen *pipeline.Seen) error {
	object, err := l.store.Stat(ctx, key)
	if err != nil {
		return err
	}
	return l.withJob(ctx, r, p, object.Size, func(job pipeline.Job, output *attempt) error {
		file, err := l.store.Open(ctx, object)
		if err != nil {
			return err
		}
		defer file.Close()
		records, err := stored.Open(feedFile(key, object.Size, progress.Follow(ctx, file, object.Size)), p.Layouts, r.request())
		if err != nil {
			return err
		}
		defer records.Close()
		job.Source, job.Seen, job.KeepKeys = records, seen, true
		return output.end(pipeline.Run(ctx, job))
	})
}

// workInOrder does all of a plan's chunks, each knowing the keys of those before it. It returns how many it did.
func (l *Lake) workInOrder(ctx context.Context, r *run, p *plan) (int, error) {
	seen, worked := pipeline.NewSeen(r.model), 0
	for chunk := range p.Chunks {
		done, err := read[chunkMetadata](ctx, l.store, p.Dir.metadataKey(chunk))
		if err != nil {
			return worked, err
		}
		if done != nil {
			if _, err := l.loadKeys(ctx, seen, done); err != nil {
				return worked, err
			}
			continue
		}
		did, err := l.workChunk(ctx, r, p, chunk, seen)
		if err != nil {
			return worked, err
		}
		if !did { // a rival did it meanwhile, and seen may hold only some of its keys
			more, err := l.workInOrder(ctx, r, p)
			return worked + more, err
		}
		worked++
	}
	return worked, nil
}

// loadKeys adds a done chunk's keys to seen, and returns how many were there already, for each check.
func (l *Lake) loadKeys(ctx context.Context, seen *pipeline.Seen, done *chunkMetadata) ([]int64, error) {
	if done.Keys == "" {
		return nil, nil
	}
	object, err := l.store.Stat(ctx, done.Keys)
	if errors.Is(err, store.ErrNotFound) {
		return nil, fmt.Errorf("%w: %s", errStagingLost, l.URL(done.Keys))
	}
	if err != nil {
		return nil, err
	}
	file, err := l.store.Open(ctx, object)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return seen.Load(file)
}
