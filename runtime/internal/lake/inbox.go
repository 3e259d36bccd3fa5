package lake

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cupel-data/cupel/runtime/internal/registry"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// ErrTooYoung is the Left of a file that may still be being written.
var ErrTooYoung = errors.New("it is younger than --min-age")

// errNotUTF8 refuses a path that JSON would alter, so that no task, later stage or reload could find the file again.
var errNotUTF8 = errors.New("its path is not UTF-8, which the lake's records must be; rename it")

// ignored reports whether a path under bronze/ is, or lies in a folder that is, hidden or unfinished by its name.
func ignored(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") ||
			strings.HasSuffix(name, ".tmp") || strings.HasSuffix(name, ".part") {
			return true
		}
	}
	return false
}

func (l *Lake) tooYoung(d delivery) bool {
	return !d.Named && l.config.MinAge > 0 && l.now().Sub(d.ModTime) < l.config.MinAge
}

// inboxJobs lists this shard's files in the inbox, oldest first, and tells of those that must stay.
func (l *Lake) inboxJobs(ctx context.Context, tell func(Result)) ([]job, error) {
	var jobs []job
	for object, err := range l.store.List(ctx, inboxDir) {
		if err != nil && object.Key == "" {
			return nil, err
		}
		j, result := l.inboxJob(ctx, object, err)
		if !l.config.Shard.owns(cmp.Or(orderedTable(j.model), object.Key), 0) {
			continue
		}
		if j.model != nil {
			jobs = append(jobs, j)
		} else if result.Path != "" {
			tell(result)
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return a.source.ModTime.Compare(b.source.ModTime) })
	return jobs, nil
}

// inboxJob returns the job of a file in the inbox, or why it has none, or neither if it is no concern of this command.
// unlisted is the error of a file or folder that the listing could not look at.
func (l *Lake) inboxJob(ctx context.Context, object store.Object, unlisted error) (job, Result) {
	d, path := delivery{Path: object.Key}.at(object), strings.TrimPrefix(object.Key, inboxDir)
	if ignored(path) {
		return job{}, Result{}
	}
	if unlisted != nil {
		return job{}, Result{Path: d.Path, Err: unlisted}
	}
	model, err := l.config.Models.Resolve(path)
	switch {
	case errors.Is(err, registry.ErrNoModel):
		return job{}, Result{Path: d.Path, Left: err}
	case err != nil:
		return job{}, Result{Path: d.Path, Err: Mistake{err}}
	case model == nil:
		return job{}, Result{}
	case !utf8.ValidString(path):
		return job{}, Result{Path: d.Path, Left: errNotUTF8}
	case l.tooYoung(d):
		return job{}, Result{Path: d.Path, Left: ErrTooYoung}
	}
	if late, err := l.afterBackfill(ctx, job{model, d}); err != nil {
		return job{}, Result{Path: d.Path, Err: err}
	} else if late {
		return job{}, Result{Path: d.Path, Left: errAfterBackfill}
	}
	return job{model, d}, Result{}
}
