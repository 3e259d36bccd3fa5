package lake

import (
	"context"
	"slices"
	"strings"
	"time"
)

// closedRun is a closed marker as a listing showed it.
type closedRun struct {
	runName
	closed time.Time
}

// FindRun resolves a command's RUN, which is any unique prefix of a finished run's id, or "last" for the run that
// finished last. It looks only at the selected models, writes nothing, and returns a Mistake if there is no such run.
func (l *Lake) FindRun(ctx context.Context, text string) (*Manifest, error) {
	prefix, wantsLast := strings.ToLower(text), text == "last"
	if wantsLast {
		prefix = ""
	} else if prefix == "" || strings.Trim(prefix, "0123456789abcdef") != "" {
		return nil, mistakef("%q is not a run; give the start of a run's id, or `last`", text)
	}
	runs, err := l.closedRuns(ctx, prefix)
	if err != nil {
		return nil, err
	}
	const mostShown = 5
	var found []*Manifest
	var newest time.Time
	for _, r := range runs {
		// A store's clock may count whole seconds, so the manifests settle which of the newest came last.
		if wantsLast && newest.Sub(r.closed) > time.Second || !wantsLast && len(found) == mostShown {
			break
		}
		m, err := l.manifestOf(ctx, r.runName)
		if err != nil {
			return nil, err
		}
		if m != nil {
			if found = append(found, m); len(found) == 1 {
				newest = r.closed
			}
		}
	}
	switch {
	case len(found) == 0 && wantsLast:
		return nil, mistakef("no run has finished in %s", l.URL(""))
	case len(found) == 0:
		return nil, mistakef("no finished run's id starts with %s; `process status` lists the recent ones", prefix)
	case len(found) > 1 && !wantsLast:
		var ids []string
		for _, m := range found {
			ids = append(ids, m.RunID)
		}
		slices.Sort(ids)
		return nil, mistakef("several runs' ids start with %s, such as %s; give more of one", prefix, strings.Join(ids, ", "))
	}
	return slices.MaxFunc(found, func(a, b *Manifest) int { return a.EndTimestamp.Compare(b.EndTimestamp) }), nil
}

// closedRuns lists the closed runs whose ids have a prefix, newest first.
func (l *Lake) closedRuns(ctx context.Context, prefix string) ([]closedRun, error) {
	const dir = receiptsDir + "runs/"
	var runs []closedRun
	for object, err := range l.store.List(ctx, dir) {
		if err != nil {
			return nil, err
		}
		model, file, _ := strings.Cut(strings.TrimPrefix(object.Key, dir), "/")
		name := runName{Model: model, ID: file[:min(len(file), idDigits)]}
		if object.Key == name.closedKey() && strings.HasPrefix(name.ID, prefix) && !l.config.Models.Excludes(model) {
			runs = append(runs, closedRun{name, object.ModTime})
		}
	}
	slices.SortStableFunc(runs, func(a, b closedRun) int { return b.closed.Compare(a.closed) })
	return runs, nil
}

// manifestOf returns a closed run's manifest, or nil for a run that was abandoned. It outlasts the archive.
func (l *Lake) manifestOf(ctx context.Context, name runName) (*Manifest, error) {
	if m, err := read[Manifest](ctx, l.store, name.manifestKey()); m != nil || err != nil {
		return m, err
	}
	closed, err := mustRead[closure](ctx, l.store, name.closedKey())
	if err != nil || closed.Status == abandoned {
		return nil, err
	}
	v, err := mustRead[verdict](ctx, l.store, name.verdictKey())
	if err != nil {
		return nil, err
	}
	m := *v.Manifest
	if closed.Status == Duplicate {
		m = m.asDuplicateOf(closed.LoadedBy)
	}
	m.EndTimestamp = m.StartTimestamp
	return &m, nil
}
