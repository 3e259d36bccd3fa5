// Package lake loads each delivery into its table exactly once, however often it is killed, retried or run twice at
// once. It uses no locks: every decision is a record that is created only if absent, and whoever loses the race reads
// the stored record and obeys it.
//
// A run takes eight steps, each in a file of its own:
//
//  1. open.go     derive the run's id, so that every worker arrives at the same run
//  2. work.go     map the source into staged Parquet files, in one pass or as tasks (staged.go)
//  3. gate.go     judge the whole: redelivery, checks, the table's schema (schema.go)
//  4. verdict.go  store the outcome and the exact files to add and remove
//  5. receipt.go  claim the next place in the history of the source's path
//  6. publish.go  make the files part of the table; for Delta, in one commit (commit.go)
//  7. route.go    write the manifest and move the source
//  8. close.go    mark the run closed and delete its staging
//
// Steps 5 to 8 need only the verdict, so any process can finish any decided run. The commands that drive the steps
// are in run.go, stages.go and task.go; input.go sends records that come from no file the same way, and
// mend.go the replays, reloads and unloads.
package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/progress"
	"github.com/cupel-data/cupel/runtime/internal/registry"
	"github.com/cupel-data/cupel/runtime/internal/store"
	"github.com/cupel-data/cupel/runtime/internal/store/locate"
)

// The values that a zero in Config stands for.
const (
	DefaultLocation  = "lake"
	DefaultBatchSize = 100_000
	DefaultChunkSize = 1_000_000
	DefaultLogDelay  = time.Minute
)

// Config is how one command uses a lake. Only Models is needed.
type Config struct {
	Models    *registry.Selection
	Workers   int
	BatchSize int
	ChunkSize int64
	// MinAge leaves younger files in the inbox.
	MinAge time.Duration
	Shard  Shard

	// Report is told what became of each file, one call at a time.
	Report   func(Result)
	Log      *slog.Logger
	LogDelay time.Duration
	// Meter is kept up to date, for a caller that shows progress in its own way.
	Meter *progress.Meter

	// Now and Outside are replaced by tests. Outside finds a file that is not in the lake.
	Now     func() time.Time
	Outside func(ctx context.Context, location string) (store.Store, store.Object, error)
}

// Result is what became of one file. Exactly one of Manifest, Staged, Left and Err is set.
type Result struct {
	// Path is the file's input_raw_file.
	Path string
	// Manifest describes a finished run.
	Manifest *Manifest
	// Staged says what a stage did for a run that goes on, or why a command needed no run.
	Staged string
	// Left says why the file stays where it is.
	Left error
	// Err is a Mistake, or else an outage.
	Err error
}

// Mistake is a fault in the command or the model. No retry mends it, and no file is blamed for it.
type Mistake struct{ error }

// Unwrap returns the fault.
func (m Mistake) Unwrap() error { return m.error }

func mistakef(format string, args ...any) error { return Mistake{fmt.Errorf(format, args...)} }

// AsMistake makes a Mistake of err.
func AsMistake(err error) error { return Mistake{err} }

// IsMistake reports whether err is, or wraps, a Mistake.
func IsMistake(err error) bool { return errors.As(err, new(Mistake)) }

// Lake is a lake as one command uses it.
type Lake struct {
	store  store.Store
	config Config

	// mappers admits a few small files for each worker, or one large file, to the pipeline.
	mappers *semaphore.Weighted
	// requests bounds the store operations that all runs together fan out, and so their descriptors.
	requests  *semaphore.Weighted
	reporting sync.Mutex
	// covered holds the names of the models whose columns are known to be in their table's schema.
	covered sync.Map
	// deltaTables holds a *deltaTable for each name.
	deltaTables sync.Map
	// backfills holds the records that have been read, by model.
	backfills       sync.Map
	listingBackfill sync.Mutex
}

const (
	// smallFilesPerWorker is above one because a small file spends most of its time waiting for the store.
	smallFilesPerWorker = 4
	maxFilesAtOnce      = 64
	maxRequests         = 32
)

// New returns the lake in a store.
func New(s store.Store, config Config) *Lake {
	config.Workers = cmp.Or(config.Workers, runtime.GOMAXPROCS(0))
	config.BatchSize = cmp.Or(config.BatchSize, DefaultBatchSize)
	config.ChunkSize = cmp.Or(config.ChunkSize, DefaultChunkSize)
	config.LogDelay = cmp.Or(config.LogDelay, DefaultLogDelay)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	config.Meter = cmp.Or(config.Meter, &progress.Meter{})
	if config.Report == nil {
		config.Report = func(Result) {}
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Outside == nil {
		config.Outside = locate.File
	}
	return &Lake{
		store:    s,
		config:   config,
		mappers:  semaphore.NewWeighted(int64(smallFilesPerWorker * config.Workers)),
		requests: semaphore.NewWeighted(maxRequests),
	}
}

// Open returns the lake at a location. A missing directory is made for a command that names files, if they can be loaded.
func Open(ctx context.Context, location string, files []string, config Config) (*Lake, error) {
	s, err := locate.Lake(ctx, location, false)
	if errors.Is(err, store.ErrNotFound) && len(files) == 0 {
		start := "name a FILE to start one"
		if config.Models != nil && slices.ContainsFunc(config.Models.Selected(), func(m *impl.Model) bool { return m.Stream != nil }) {
			// It is not made unasked: the positions are in the lake, so a mistyped one would read everything again.
			start = "create it (mkdir) to read the streams into a new one"
		}
		return nil, mistakef("%w; choose another with --lake or CUPEL_LAKE, or %s", err, start)
	}
	if errors.Is(err, store.ErrNotFound) {
		for _, file := range files {
			if _, err := FindNamed(ctx, config.Models, file); err != nil {
				return nil, err
			}
		}
		s, err = locate.Lake(ctx, location, true)
	}
	if err != nil {
		return nil, blameLocation(err)
	}
	return New(s, config), nil
}

// blameLocation makes a Mistake of an error that says a location is wrong.
func blameLocation(err error) error {
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, locate.ErrInvalid) {
		return Mistake{err}
	}
	return err
}

// URL names a key of the lake as other programs know it.
func (l *Lake) URL(key string) string { return l.store.URL(key) }

func (l *Lake) now() time.Time { return l.config.Now().UTC().Truncate(time.Microsecond) }

func (l *Lake) report(result Result) {
	if result.Manifest == nil && result.Staged == "" && result.Left == nil && result.Err == nil {
		return
	}
	l.reporting.Lock()
	defer l.reporting.Unlock()
	l.config.Report(result)
}

// fanOut makes n independent store operations side by side, and stops at the first error. They must not fan out
// themselves.
func (l *Lake) fanOut(ctx context.Context, n int, operation func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	for i := range n {
		if err := l.requests.Acquire(groupCtx, 1); err != nil {
			return cmp.Or(group.Wait(), err)
		}
		group.Go(func() error {
			defer l.requests.Release(1)
			return operation(groupCtx, i)
		})
	}
	return group.Wait()
}
