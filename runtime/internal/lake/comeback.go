package lake

import (
	"context"

	"github.com/cupel-data/cupel/internal/source"
)

// digestOf reads a delivery's bytes, and not its records.
func (l *Lake) digestOf(ctx context.Context, d delivery) (string, error) {
	file, err := l.openSource(ctx, d)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return source.Digest(feedFile(d.name(), d.Size, file))
}

// hasBytesOf reports whether a delivery is what a closed run read. One that goes meanwhile counts as that, since
// routing will not touch whatever has taken its place.
func (l *Lake) hasBytesOf(ctx context.Context, c *closure, d delivery) (bool, error) {
	digest, err := l.digestOf(ctx, d)
	if isGone(err) {
		return true, nil
	}
	return digest == c.Digest, err
}

// answering returns the closed run that answers for a delivery, or nil if it needs a new one. It is settled, but for
// the files that come back, of which only the bytes and the whole history can tell.
func (l *Lake) answering(ctx context.Context, j job, s standing) (c *closure, err error) {
	d := j.source
	if !s.settled(j.model, d) {
		c, err = l.stillAppended(ctx, j, s)
	} else if c = s.closed; d.Named || c.Unmoved || j.model.Source.AfterLoad == "keep" {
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
func (l *Lake) stillAppended(ctx context.Context, j job, s standing) (c *closure, err error) {
	if j.model.Source.OnRedelivery == "replace" || j.model.Silver.Mode != "" || s.head.runName == s.next {
		return nil, nil
	}
	c = s.closed
	// In S3 a routed file is a copy, with a version of its own.
	if routedBy, _, ok := splitRunKey(j.source.Location); ok && c == nil {
		if c, err = read[closure](ctx, l.store, routedBy.closedKey()); err != nil {
			return nil, err
		}
	}
	if c == nil || c.LoadedBy == "" || c.Digest == s.head.Digest {
		return nil, nil
	}
	g, err := l.readLedger(ctx, s.history)
	if err != nil || g.find(c.LoadedBy) == nil {
		return nil, err
	}
	return c, nil
}
