package lake

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/pipeline"
)

// Records are a delivery's blocks. Layouts and Digest are asked for after the last block, and Close always.
type Records interface {
	pipeline.Blocks
	Layouts() []feed.Layout
	// Digest goes to the manifest. That of an Input may be empty, since an Input is never taken for a duplicate.
	Digest() (string, error)
	Close() error
}

// Position is how far a series of Inputs has come. The zero Position is that of a series with no receipt.
type Position struct {
	// Number is that of the last receipt, and RunID its run.
	Number int
	RunID  string
	// State is what the last Input that was loaded asked to keep. It is JSON, but not spaced as it was given.
	State json.RawMessage
}

// Input is a delivery whose records come from something other than a file: a stream, a job, a run's error files. It
// takes the same eight steps, in one pass, and is loaded only if its series is still where the caller found it.
type Input struct {
	Model *impl.Model
	// Path names the series, such as "kafka:orders". It is the manifest's input_raw_file, and _metadata.file_path.
	Path string
	// After is the Position from which the caller worked out what to deliver.
	After Position
	// Version tells apart the deliveries that might follow After. Workers that agree on it share one run, which takes
	// the records and state of just one of them; so these need not be the same each time.
	Version string
	// Size is about how many bytes the records have. Above a MiB they get all the workers, and otherwise one.
	Size int64
	// ModTime is _metadata.file_modification_time. Zero means the start of the run.
	ModTime time.Time
	// Replace takes out all that the series has loaded before, in the same step.
	Replace bool

	// Open is not called if a rival has decided the run. From it or from the records, a feed.BadInput fails the run, a
	// Mistake abandons it, and any other error is an outage.
	Open func(ctx context.Context) (Records, error)
	// State, when set, is called after the last block and before Close. What it returns is stored in the receipt, and
	// so is kept if and only if the rows are. It must be small, and hold no secret.
	State func() (json.RawMessage, error)
	// Range, when set, is called then too, for the manifest.
	Range func() *Range
	// Warnings go there with the Range.
	Warnings []string
}

// ErrOvertaken is the Left of an Input whose series has moved on. Read the Position again, and start from there.
var ErrOvertaken = errors.New("another run of the same source came first")

// Position reads the last receipt of a series. The run that it names may be unfinished unless Recover came first.
func (l *Lake) Position(ctx context.Context, model *impl.Model, path string) (Position, error) {
	head, err := l.head(ctx, historyOf(model.Name, model.Silver.Table, path))
	return Position{Number: head.Number, RunID: head.ID, State: head.State}, err
}

// Recover finishes the runs that are decided, as Run does first. It logs them, and reports nothing.
func (l *Lake) Recover(ctx context.Context) error {
	_, err := l.recover(ctx, false)
	return err
}

// Deliver loads an Input. The result has a Manifest, which is loaded or failed, or ErrOvertaken as its Left, or an Err.
// It is for the caller to pass it to Report. A failed run leaves the Position as it was, and may be tried again.
func (l *Lake) Deliver(ctx context.Context, in Input) Result {
	d := delivery{Path: in.Path, Size: in.Size, ModTime: in.ModTime.UTC(), Version: in.Version}
	from := &supplier{open: in.Open, state: in.State, covers: in.Range, warnings: in.Warnings, replaces: in.Replace}
	return l.supply(ctx, in.Model, d, in.After.Number, from)
}

// Report passes a result to Config.Report.
func (l *Lake) Report(result Result) { l.report(result) }

// supplier is what a run has in place of a source file.
type supplier struct {
	open   func(ctx context.Context) (Records, error)
	state  func() (json.RawMessage, error)
	covers func() *Range
	// lateWarnings returns those that are known only after the last record.
	lateWarnings func() []string
	warnings     []string
	replaces     bool
	// partitions are a Derived's.
	partitions []string
	// mending is set for a replay or a reload.
	mending *mending
}

// place is a receipt's place in a history.
type place struct {
	History history `json:"history"`
	Number  int     `json:"number"`
}

// supply takes a supplier's records through all the steps, to follow the receipt of that number.
func (l *Lake) supply(ctx context.Context, model *impl.Model, d delivery, after int, from *supplier) Result {
	if err := l.admits(ctx, model); err != nil {
		return Result{Path: d.Path, Err: err}
	}
	return l.follow(ctx, model, d, after, func(r *run) Result {
		r.supplier = from
		return l.advance(ctx, r, false)
	})
}

// follow is step 1 for a run that is valid only straight after a given receipt. It leaves the other steps to advance.
func (l *Lake) follow(ctx context.Context, model *impl.Model, d delivery, after int, advance func(*run) Result) Result {
	d.Follows = &place{History: historyOf(model.Name, model.Silver.Table, d.Path), Number: after}
	d.Version = identify(after, d.Version)
	for range maxTries {
		s, err := l.stand(ctx, model, d)
		if err != nil {
			return Result{Path: d.Path, Err: err}
		}
		if s.head.Number != after || s.closed != nil && s.closed.Receipt > after {
			return Result{Path: d.Path, Left: ErrOvertaken}
		}
		r, err := l.open(ctx, model, d, s)
		if err != nil {
			return Result{Path: d.Path, Err: err}
		}
		if r.Source = d; d.ModTime.IsZero() {
			r.Source.ModTime = r.Started
		}
		if result := advance(r); result.Left == nil && !errors.Is(result.Err, errStagingLost) {
			result.Path = d.Path
			return result
		}
	}
	return Result{Path: d.Path, Err: errors.New("its runs keep being abandoned; try again")}
}

// lookAfter is look for a delivery that is no file: it is withdrawn once its place in the history is taken.
func (l *Lake) lookAfter(ctx context.Context, p place) (presence, error) {
	next, err := read[receipt](ctx, l.store, p.History.receiptKey(p.Number+1))
	if next != nil {
		return withdrawn, nil
	}
	return present, err
}
