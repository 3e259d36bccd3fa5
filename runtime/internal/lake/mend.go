package lake

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/checks"
	"github.com/cupel-data/cupel/runtime/internal/metrics"
	"github.com/cupel-data/cupel/runtime/internal/pipeline"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// The operations that mend a delivery after it was loaded. Each is a run with a further receipt in the delivery's
// history, so it is ordered with all else that happens to those rows, and works from exactly the receipts before it.
const (
	Replay = "replay"
	Reload = "reload"
	Unload = "unload"
)

// mending is what a replay, reload or unload adds to its run.
type mending struct {
	operation string
	ledger    *ledger
	holding   *holding
	// first is the verdict of the delivery's arrival, and runs has one for each of the holding's runs.
	first *verdict
	runs  []*verdict
	// pass numbers the reload that the run is part of.
	pass int
	// rebuilds is that pass's Rebuilds.
	rebuilds bool
	// withheld is an unload's value for receipt.Withheld.
	withheld string
}

func (l *Lake) newMending(ctx context.Context, operation string, g *ledger, h *holding) (*mending, error) {
	verdicts, err := l.verdictsOf(ctx, append([]receipt{h.delivered}, h.runs...)...)
	if err != nil {
		return nil, err
	}
	return &mending{operation: operation, ledger: g, holding: h, first: verdicts[0], runs: verdicts[1:]}, nil
}

// mending returns nil for a run that delivers.
func (r *run) mending() *mending {
	if r.supplier == nil {
		return nil
	}
	return r.supplier.mending
}

// latest is the run whose error files hold the delivery's rejected records.
func (m *mending) latest() *verdict { return m.runs[len(m.runs)-1] }

func (m *mending) loadedRows() (rows int64) {
	for _, v := range m.runs {
		rows += v.Manifest.Metrics.Loaded
	}
	return rows
}

// source is the delivery as the run describes it: with the path, size and time by which it first arrived.
func (m *mending) source(location string) delivery {
	d := m.first.Source
	return delivery{
		Path: d.Path, Alias: d.Alias, Size: d.Size, ModTime: d.ModTime, Location: location,
		Version: identify(m.operation, m.first.ID, m.pass),
	}
}

// judge applies the checks that make sense for the run. A nil mending is that of a delivery's arrival.
func (m *mending) judge(r *run, sum metrics.Metrics, repeats []int64) (failures, warnings []string) {
	switch {
	case m == nil:
		return checks.Judge(r.model, sum, repeats, r.Started)
	case m.operation == Reload: // which finds the file as fresh as it was
		return checks.Judge(r.model, sum, repeats, m.first.Manifest.StartTimestamp)
	}
	// A replay only adds valid rows to a delivery that has passed, so it can break only the checks that limit those.
	model := *r.model
	model.Checks = nil
	var kept []int64
	for i, check := range r.model.Checks {
		if check.Kind == impl.MaxRows || check.Kind == impl.Unique {
			model.Checks, kept = append(model.Checks, check), append(kept, repeats[i])
		}
	}
	sum.Loaded += m.loadedRows()
	return checks.Judge(&model, sum, kept, r.Started)
}

// amend turns a verdict on the run's own records into one on the delivery that it mends.
func (m *mending) amend(v *verdict) {
	if m == nil {
		return
	}
	manifest := v.Manifest
	manifest.Operation, manifest.DeliveryRunID, manifest.Digest = m.operation, m.first.ID, m.first.Manifest.Digest
	if v.Outcome == Failed {
		return
	}
	// Whether the path's next file is a duplicate depends on its latest delivery, which need not be this one.
	latest := m.ledger.head
	if m.operation == Unload {
		latest = receipt{}
		if rest := m.ledger.without(m.holding); len(rest) > 0 {
			latest = rest[len(rest)-1].delivered
		}
		v.Outcome, manifest.Status = Unloaded, Unloaded
	}
	c := v.Claim
	c.Operation, c.Delivery, c.Pass, c.Digest, c.LoadedBy = m.operation, m.first.ID, m.pass, latest.Digest, latest.LoadedBy
	c.Withheld = cmp.Or(m.withheld, c.Withheld)
	if m.operation == Replay {
		return
	}
	for _, earlier := range m.runs {
		for _, file := range earlier.Change.Add {
			manifest.RemovedFiles = append(manifest.RemovedFiles, file.To)
		}
	}
	if manifest.RemovedRows = m.loadedRows(); v.Change.Delta == nil {
		v.Change.Remove = manifest.RemovedFiles
	}
}

// errUnfinished is for a dry run, which may not finish what it finds.
var errUnfinished = errors.New("an interrupted run of this source must be finished first; run `process load`")

// mendFrom calls attempt with an up-to-date ledger whose last run is finished, until no rival gets in between.
func (l *Lake) mendFrom(ctx context.Context, g *ledger, dryRun bool, attempt func() Result) (result Result) {
	// Each rival that wins has made progress of its own, so this ends when they do.
	for result.Left = ErrOvertaken; errors.Is(result.Left, ErrOvertaken); {
		if err := l.catchUp(ctx, g); err != nil {
			return Result{Path: g.head.Path, Err: err}
		}
		if err := l.finishHead(ctx, g, dryRun); err != nil {
			return Result{Path: g.head.Path, Err: err}
		}
		result = attempt()
	}
	result.Path = g.head.Path
	return result
}

func (l *Lake) finishHead(ctx context.Context, g *ledger, dryRun bool) error {
	switch closed, err := read[closure](ctx, l.store, g.head.closedKey()); {
	case closed != nil || err != nil:
		return err
	case dryRun:
		return errUnfinished
	}
	result, _ := l.finishIfDecided(ctx, g.head.runName)
	return result.Err
}

// mendRun does a command that mends the delivery of the run that a RUN argument names.
func (l *Lake) mendRun(ctx context.Context, text string, dryRun bool, attempt func(*Manifest, *ledger) Result) error {
	// This comes before any other run is finished, which would change the meaning of "last".
	named, err := l.FindRun(ctx, text)
	if err != nil {
		return err
	}
	if named.Status == Failed || named.Status == Duplicate {
		return whyNoRows(named)
	}
	if err := l.tidyUnless(ctx, dryRun); err != nil {
		return err
	}
	g, err := l.readLedger(ctx, historyOf(named.DataSource, named.Table, named.InputRawFile))
	if err != nil {
		return err
	}
	l.report(l.mendFrom(ctx, g, dryRun, func() Result { return attempt(named, g) }))
	// An earlier try that was interrupted is hopeless now.
	return l.tidyUnless(ctx, dryRun)
}

func (l *Lake) tidyUnless(ctx context.Context, dryRun bool) error {
	if dryRun {
		return nil
	}
	return l.Recover(ctx)
}

func whyNoRows(m *Manifest) error {
	switch {
	case m.Status == Duplicate:
		return mistakef("run %s was a duplicate and loaded nothing; name run %s, which loaded the same bytes",
			m.RunID, m.DuplicateOf)
	case m.Operation != "":
		return mistakef("run %s was a %s that failed and changed nothing; name run %s, which delivered %s",
			m.RunID, m.Operation, m.DeliveryRunID, m.InputRawFile)
	case m.SourceFile == "":
		return mistakef("run %s failed, so nothing of it is in the table; correct the model and load %s again",
			m.RunID, m.InputRawFile)
	}
	return mistakef("run %s failed, so nothing of it is in the table; correct the model and load the whole file "+
		"again: name %s to `process run`", m.RunID, m.SourceFile)
}

// deliveryRun returns the run that brought the delivery which a run loaded or mended.
func (m *Manifest) deliveryRun() string { return cmp.Or(m.DeliveryRunID, m.RunID) }

// mendWith takes a mending's records through the eight steps or, in a dry run, through steps 2 and 3 in memory.
func (l *Lake) mendWith(ctx context.Context, model *impl.Model, d delivery, from *supplier, dryRun bool) Result {
	if !dryRun {
		return l.supply(ctx, model, d, from.mending.ledger.head.Number, from)
	}
	r := &run{opening: opening{runName: runName{Model: model.Name}, Source: d, Started: l.now()}, model: model, supplier: from}
	// A model may require _run_id, which a dry run's manifest leaves empty.
	r.ID = identify("dry run")
	p, output := &plan{ChunkSize: math.MaxInt64}, &rehearsal{}
	err := l.withJob(ctx, r, p, d.Size, func(job pipeline.Job, _ *attempt) error {
		records, err := from.open(ctx)
		if err != nil {
			return err
		}
		defer records.Close()
		if job.Seen, err = l.seenBefore(ctx, r); err != nil {
			return err
		}
		job.Source, job.Output = records, output
		if err := pipeline.Run(ctx, job); err != nil {
			return err
		}
		p.Layouts = records.Layouts()
		return nil
	})
	v := r.newVerdict(p)
	var failures []string
	if feed.IsBadInput(err) {
		failures, err = []string{err.Error()}, nil
	} else if err == nil {
		failures, err = l.judge(ctx, r, p, output.chunks, v.Manifest)
	}
	if errors.Is(err, ErrOvertaken) {
		return Result{Left: ErrOvertaken}
	} else if err != nil {
		return Result{Err: err}
	}
	return Result{Manifest: from.mending.foresee(v, failures)}
}

// rehearsal is a pipeline.Output that keeps only the chunks' outcomes.
type rehearsal struct{ chunks []*chunkMetadata }

func (*rehearsal) Create(pipeline.FileID) (store.Writer, error) { return discard{}, nil }

func (r *rehearsal) Done(c pipeline.Chunk) error {
	r.chunks = append(r.chunks, &chunkMetadata{Metrics: c.Metrics, Repeats: c.Repeats, Fatal: c.Fatal})
	return nil
}

// foresee returns the manifest of a dry run, which has no run id.
func (m *mending) foresee(v *verdict, failures []string) *Manifest {
	v.Outcome, v.Manifest.Status, v.Claim = Loaded, Loaded, &receipt{}
	if len(failures) > 0 {
		v.fail(strings.Join(failures, "; "))
	}
	m.amend(v)
	v.Manifest.RunID, v.Manifest.EndTimestamp, v.Manifest.SourceFile = "", v.Manifest.StartTimestamp, v.Source.Location
	return v.Manifest
}
