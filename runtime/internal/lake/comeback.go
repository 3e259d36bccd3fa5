package lake

import (
	"context"
	"errors"

	"github.com/cupel-data/cupel/runtime/internal/lake/catalog"
	"github.com/cupel-data/cupel/runtime/internal/lake/history"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// hasBytesOf reports whether a delivery is what a closed run read. One that goes meanwhile counts as that, since
// routing will not touch whatever has taken its place.
func (l *Lake) hasBytesOf(ctx context.Context, c *catalog.Closure, d catalog.Source) (bool, error) {
	digest, err := l.DigestOf(ctx, d)
	if store.IsGone(err) {
		return true, nil
	}
	return digest == c.Digest, err
}

// answering returns the closed run that answers for a delivery, or nil if it needs a new one. It is settled, but for
// the files that come back, of which only the bytes and the whole history can tell.
func (l *Lake) answering(ctx context.Context, f File, s standing) (c *catalog.Closure, err error) {
	d := f.Source
	if !s.settled(f.Model, d) {
		c, err = l.stillAppended(ctx, f, s)
	} else if c = s.closed; d.Named || c.Unmoved || f.Model.Source.AfterLoad == "keep" {
		return c, nil
	}
	if c == nil || err != nil {
		return nil, err
	}
	// The file had left its place. Its inode may have been given out again since, and archivers set times.
	if same, err := l.hasBytesOf(ctx, c, d); !same || err != nil {
		return nil, err
	}
	return c, nil
}

// stillAppended returns the run of a file that is brought back from the archive, or named there, if its rows are still
// in the table behind those of later deliveries. The gate would compare it with the last only, and append it again.
func (l *Lake) stillAppended(ctx context.Context, f File, s standing) (c *catalog.Closure, err error) {
	if f.Model.Source.OnRedelivery == "replace" || f.Model.Silver.Mode != "" || s.head.RunName == s.next {
		return nil, nil
	}
	c = s.closed
	// In S3 a routed file is a copy, with a version of its own.
	if routedBy, _, ok := catalog.SplitRunKey(f.Source.Location); ok && c == nil {
		if c, err = catalog.Read[catalog.Closure](ctx, l.Store, routedBy.ClosedKey()); err != nil {
			return nil, err
		}
	}
	if c == nil || c.LoadedBy == "" || c.Digest == s.head.Digest {
		return nil, nil
	}
	g, err := history.ReadLedger(ctx, l.Store, s.history)
	if err != nil || g.Find(c.LoadedBy) == nil {
		return nil, err
	}
	return c, nil
}

// ErrUnloaded is the Left of a file that was in the inbox when its rows were taken out.
var ErrUnloaded = errors.New("it was unloaded; delete it or, to load it again, name it to `process run`")

// withheld reports whether a file has only stayed in the inbox since it was unloaded, and so is no new delivery. In a
// lake that has been copied every file has a new version, and only its bytes can tell.
func (l *Lake) withheld(ctx context.Context, s standing, d catalog.Source) (bool, error) {
	if !d.Named && s.closed != nil && s.closed.ID == s.head.Withheld {
		return true, nil
	} else if d.Named || s.head.Witness == "" {
		return false, nil
	}
	unloaded := catalog.RunName{Model: s.history.Model, ID: s.head.Withheld}
	verdict, err := l.Store.Stat(ctx, unloaded.VerdictKey())
	if err != nil || verdict.Version == s.head.Witness {
		return false, err
	}
	c, err := catalog.MustRead[catalog.Closure](ctx, l.Store, unloaded.ClosedKey())
	if err != nil {
		return false, err
	}
	digest, err := l.DigestOf(ctx, d)
	if store.IsGone(err) { // which the steps will find
		return false, nil
	}
	return digest == c.Digest, err
}
