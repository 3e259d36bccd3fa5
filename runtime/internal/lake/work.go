package lake

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cupel-data/cupel/internal/source"
	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/internal/pipeline"
	"github.com/cupel-data/cupel/runtime/internal/progress"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// smallFile is the size up to which a file gets one worker, beside other files, instead of all of them.
const smallFile = 1 << 20

// work is step 2: it reads the source, unless an earlier attempt has, and returns the stored plan. In one pass the
// plan is then complete; in stages its chunks are raw.
func (l *Lake) work(ctx context.Context, r *run, staged bool) (*plan, error) {
	p := l.newPlan(r, staged)
	earlier, err := l.keysUnder(ctx, string(p.Dir))
	if err != nil {
		return nil, err
	}
	if earlier[p.Dir.planKey()] {
		return mustRead[plan](ctx, l.store, p.Dir.planKey())
	}
	err = l.withJob(ctx, r, p, r.Source.Size, func(job pipeline.Job, output *attempt) error {
		records, err := l.openRecords(ctx, r)
		if err != nil {
			return err
		}
		defer records.Close()

		job.Source, output.earlier = records, earlier
		if staged {
			err = pipeline.Cut(ctx, job)
		} else if job.Seen, err = l.seenBefore(ctx, r); err == nil {
			err = pipeline.Run(ctx, job)
		}
		if err = output.end(err); err != nil {
			return err
		}
		if p.Digest, err = records.Digest(); err != nil {
			return err
		}
		if r.supplier != nil && r.supplier.state != nil {
			if p.state, err = r.supplier.state(); err != nil {
				return err
			}
		}
		if r.supplier != nil && r.supplier.covers != nil {
			p.covers, p.Warnings = r.supplier.covers(), slices.Clone(r.supplier.warnings)
		}
		if r.supplier != nil && r.supplier.lateWarnings != nil {
			p.Warnings = append(p.Warnings, r.supplier.lateWarnings()...)
		}
		p.Chunks, p.Layouts = output.chunks, records.Layouts()
		for _, layout := range p.Layouts {
			p.Warnings = appendNew(p.Warnings, layout.Warnings...)
		}
		return nil
	})
	// How many chunks were done before a fault was met depends on timing, so none of them counts.
	if bad := (*feed.BadInput)(nil); errors.As(err, &bad) {
		p.Refusal = err.Error()
	} else if err != nil {
		return nil, err
	}
	if r.supplier != nil { // nobody else can take this plan further
		return p, nil
	}
	return create(ctx, l.store, p.Dir.planKey(), p)
}

func (l *Lake) openRecords(ctx context.Context, r *run) (Records, error) {
	if r.supplier != nil {
		return r.supplier.open(ctx)
	}
	return l.openFile(ctx, r.Source, r.request())
}

// fileRecords are the records of a source file.
type fileRecords struct {
	*source.Reader
	file store.Reader
}

func (f fileRecords) Close() error { return errors.Join(f.Reader.Close(), f.file.Close()) }

func (l *Lake) openFile(ctx context.Context, d delivery, request feed.Request) (Records, error) {
	file, err := l.openSource(ctx, d)
	if err != nil {
		return nil, err
	}
	records, err := source.Open(feedFile(d.name(), d.Size, progress.Follow(ctx, file, d.Size)), request)
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	return fileRecords{records, file}, nil
}

// withJob waits for workers that suit an input's size, and calls do with a job that lacks only its source.
func (l *Lake) withJob(ctx context.Context, r *run, p *plan, size int64, do func(pipeline.Job, *attempt) error) error {
	workers, weight := 1, int64(1)
	if size > smallFile {
		workers, weight = l.config.Workers, int64(smallFilesPerWorker*l.config.Workers)
	}
	if err := l.mappers.Acquire(ctx, weight); err != nil {
		return err
	}
	defer l.mappers.Release(weight)

	var records atomic.Int64
	defer l.config.Meter.Count(r.Source.name(), &records)()
	defer l.logProgress(r, &records)()
	output := l.newAttempt(ctx, r, p)
	described := r.Source.describe(l.config.Models, r.model)
	described.RunID, described.LoadedAt = r.ID, r.Started
	return do(pipeline.Job{
		Model: r.model, Delivery: described, Output: output, Progress: &records,
		Workers: workers, BatchSize: l.config.BatchSize, ChunkSize: p.ChunkSize,
	}, output)
}

// logProgress logs the count of records every LogDelay, until stop is called.
func (l *Lake) logProgress(r *run, records *atomic.Int64) (stop func()) {
	start, ticker := time.Now(), time.NewTicker(l.config.LogDelay)
	stopping := make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-stopping:
				return
			case <-ticker.C:
				n, elapsed := records.Load(), time.Since(start)
				log := l.config.Log.With("file", r.Source.name(), "run_id", r.ID, "records", n,
					"records_per_second", int64(float64(n)/elapsed.Seconds()), "elapsed", elapsed.Round(time.Millisecond))
				if whole := l.config.Meter.Read(time.Now()); whole.Left >= 0 {
					log = log.With("percent", whole.Percent(), "left", whole.Left.Round(time.Second))
				}
				log.Info("progress")
			}
		}
	}()
	return func() { stopping <- struct{}{} }
}

func (r *run) request() feed.Request {
	return feed.Request{Source: r.model.Source, Fields: r.model.Fields}
}

func feedFile(name string, size int64, file store.Reader) feed.File {
	return feed.File{Name: name, Size: size, Stream: file, At: file, Local: file.Local()}
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
