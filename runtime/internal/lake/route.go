package lake

import (
	"context"
	"errors"
	"fmt"

	"github.com/cupel-data/cupel/runtime/internal/store"
)

// keepRecords is the first half of step 7: the error files, and then the manifest that lists them.
func (l *Lake) keepRecords(ctx context.Context, v *verdict, m Manifest) (*Manifest, error) {
	err := l.fanOut(ctx, len(v.Errors), func(ctx context.Context, i int) error { return l.place(ctx, v.Errors[i]) })
	if err != nil {
		return nil, err
	}
	m.EndTimestamp, m.SourceFile = l.now(), v.route().to
	return create(ctx, l.store, v.manifestKey(), &m)
}

// route says where a source belongs.
type route struct {
	source delivery
	// to is the source's own location if it stays, and empty if it is deleted.
	to    string
	class store.Class
}

func (v *verdict) route() route { return routeOf(v.runName, v.Source, v.Outcome, v.AfterLoad) }

func routeOf(name runName, d delivery, outcome Status, afterLoad string) route {
	switch {
	case d.Follows != nil:
		return route{source: d, to: d.Location}
	case d.Named:
		return route{source: d, to: d.location()}
	case outcome == Failed:
		return route{source: d, to: name.routedKey(erroredDir, d.Path), class: store.Errored}
	case afterLoad == "keep":
		return route{source: d, to: d.location()}
	case afterLoad == "delete":
		return route{source: d}
	}
	return route{source: d, to: name.routedKey(archivedDir, d.Path), class: store.Archived}
}

func (r route) stays() bool { return r.source.Follows != nil || r.to == r.source.location() }

// move is the second half of step 7. It touches the source only if that is still the version that was read. The
// outcome stands whatever happens here, so trouble is a warning in m; moved is false if the file may still be waiting.
func (l *Lake) move(ctx context.Context, r route, m *Manifest) (moved bool) {
	if r.stays() {
		return true
	}
	object := r.source.object(r.source.Path)
	var err error
	if r.to != "" {
		err = l.store.Copy(ctx, object, r.to, store.CopyOptions{Class: r.class})
	}
	if isGone(err) { // a rival has moved it, or else its sender took it away
		if _, err = l.store.Stat(ctx, r.to); errors.Is(err, store.ErrNotFound) {
			m.Warnings = append(m.Warnings, "the file was replaced or removed before it could be moved to "+r.to)
			return true
		}
	}
	if err == nil {
		err = l.store.DeleteVersion(ctx, object)
	}
	if err != nil && !isGone(err) {
		m.Warnings = append(m.Warnings, fmt.Sprintf("the file is still in %s, for the next run to move: %v", inboxDir, err))
		return false
	}
	return true
}

func isGone(err error) bool {
	return errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrChanged)
}

// reroute answers for a delivery whose run is closed, and moves its file if that is due. The stored manifest stands.
func (l *Lake) reroute(ctx context.Context, c *closure, r *run) (*Manifest, error) {
	m := r.newManifest().asDuplicateOf(c.LoadedBy)
	m.Digest = c.Digest
	if c.Status == Failed {
		m.Status, m.Error = Failed, c.Error
	}
	to := routeOf(c.runName, r.Source, c.Status, r.model.Source.AfterLoad)
	m.SourceFile = to.to
	moved := l.move(ctx, to, &m)
	m.EndTimestamp = l.now()
	if moved && !to.stays() {
		return &m, l.noteMoved(ctx, c)
	}
	return &m, ctx.Err()
}
