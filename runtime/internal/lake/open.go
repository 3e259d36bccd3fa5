package lake

import (
	"context"
	"time"

	"github.com/cupel-data/cupel/runtime/impl"
)

// opening is open.json: what every worker of a run must agree on.
type opening struct {
	versioned
	runName
	Source  delivery  `json:"source"`
	History history   `json:"history"`
	Started time.Time `json:"start_timestamp"`
	// After is the number of the path's last receipt when the run was opened.
	After int `json:"after_receipt"`
}

// run is an open run, in the hands of a process that has its model.
type run struct {
	opening
	model *impl.Model
	// supplier is nil for a file.
	supplier *supplier
}

// standing is where a delivery stands in the lake.
type standing struct {
	history history
	head    receipt
	// closed is the delivery's last closed run, if any, and next the run that follows it.
	closed *closure
	next   runName
}

// stand finds out, without writing, which run a delivery is in. Its runs are numbered, and each is opened only once
// the one before it is closed; so workers that see the same file arrive at the same id.
func (l *Lake) stand(ctx context.Context, model *impl.Model, d delivery) (standing, error) {
	s := standing{history: historyOf(model.Name, model.Silver.Table, d.Path)}
	attempt := func(number int) runName {
		return runName{Model: model.Name, ID: identify(model.Name, s.history.ID, d.Size, d.Version, number)}
	}
	var err error
	if s.head, err = l.head(ctx, s.history); err != nil {
		return s, err
	}
	var number int
	s.closed, number, err = last[closure](ctx, l.store, func(number int) string { return attempt(number).closedKey() })
	s.next = attempt(number + 1)
	return s, err
}

// settled reports whether the delivery's last run still answers for it, so that its file needs only routing.
func (s standing) settled(model *impl.Model, d delivery) bool {
	switch {
	case s.closed == nil || s.closed.Status == abandoned || s.head.runName == s.next:
		return false
	case s.closed.Status == Failed:
		// A file that is back in the inbox, or is named again, is being retried. One that could not be moved out
		// is not, unless the model has changed.
		return s.closed.Unmoved && !d.Named && s.closed.Fingerprint == model.Fingerprint
	case s.closed.Deletes && !s.closed.Unmoved:
		// A deleted file's inode is given out again, and archivers set times, so only the bytes can tell.
		return false
	}
	// A file can come back with its old inode and time after other bytes have taken its place in the table.
	return s.closed.Receipt >= s.head.Number || s.closed.Digest == s.head.Digest
}

// open is step 1. A worker that slept while its run was closed creates open.json again, but then finds the verdict
// and deletes it.
func (l *Lake) open(ctx context.Context, model *impl.Model, d delivery, s standing) (*run, error) {
	stored, err := create(ctx, l.store, s.next.openKey(), &opening{
		versioned: current, runName: s.next, Source: d, History: s.history, Started: l.now(), After: s.head.Number,
	})
	if err != nil {
		return nil, err
	}
	r := &run{opening: *stored, model: model}
	// The worker that opened the run may have found the same file by another way.
	r.Source.Named, r.Source.Location, r.Source.Host = d.Named, d.Location, d.Host
	return r, nil
}
