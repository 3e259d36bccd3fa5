package lake

import (
	"cmp"
	"context"
)

// closure is the closed marker. It is small, since every later sight of the same file reads it.
type closure struct {
	versioned
	runName
	Status Status `json:"status"`
	// Error is why the run failed or was abandoned.
	Error       string `json:"error,omitempty"`
	Fingerprint string `json:"model_fingerprint,omitempty"`
	// Receipt is the number of the receipt that speaks for the run's bytes, and LoadedBy the run that loaded them.
	Receipt  int    `json:"receipt,omitempty"`
	Digest   string `json:"digest,omitempty"`
	LoadedBy string `json:"loaded_by,omitempty"`
	// Deletes is set under `after_load: delete`.
	Deletes bool `json:"deletes,omitempty"`
	// Unmoved tells a file that could not be taken out of the inbox from one that has arrived there again.
	Unmoved bool `json:"unmoved,omitempty"`
}

// finish takes a decided run through steps 5 to 8, or what is left of them. It returns the manifest, or nil for a run
// that came to nothing.
func (l *Lake) finish(ctx context.Context, v *verdict) (*Manifest, error) {
	closed, err := read[closure](ctx, l.store, v.closedKey())
	if err != nil {
		return nil, err
	}
	var m *Manifest
	if closed == nil {
		var mine *closure
		if m, mine, err = l.carryOut(ctx, v); err == nil {
			closed, err = l.close(ctx, mine)
		}
		if err != nil { // perhaps because a rival closed the run and deleted its staging
			if closed, _ = read[closure](ctx, l.store, v.closedKey()); closed == nil {
				return nil, err
			}
		}
		if closed != mine && closed.Status == Loaded {
			if err := l.retract(ctx, v); err != nil {
				return nil, err
			}
		}
	}
	if err := l.deleteStaging(ctx, v); err != nil {
		return nil, err
	}
	if m != nil || closed.Status == abandoned {
		return m, nil
	}
	// The archive may have been cleared out since, which must not stop the runs that come after this one.
	m, err = read[Manifest](ctx, l.store, v.manifestKey())
	if m == nil && err == nil {
		rebuilt := *v.Manifest
		if closed.Status == Duplicate {
			rebuilt = rebuilt.asDuplicateOf(closed.LoadedBy)
		}
		m = &rebuilt
	}
	return m, err
}

// carryOut does steps 5 to 7, and returns the closed marker to create.
func (l *Lake) carryOut(ctx context.Context, v *verdict) (*Manifest, *closure, error) {
	v, err := l.claim(ctx, v)
	if err != nil {
		return nil, nil, err
	}
	c := &closure{versioned: current, runName: v.runName, Status: v.Outcome, Error: v.Reason}
	if v.Outcome == abandoned {
		l.config.Log.Info("abandoned a run", "model", v.Model, "run_id", v.ID, "reason", v.Reason)
		return nil, c, nil
	}
	m, err := l.publish(ctx, v)
	if err != nil {
		return nil, nil, err
	}
	m, err = l.keepRecords(ctx, v, *m)
	if err != nil {
		return nil, nil, err
	}
	moved := l.move(ctx, v.route(), m)
	c.Error, c.Fingerprint, c.Deletes, c.Unmoved = m.Error, m.ModelFingerprint, v.route().to == "", !moved
	if v.Claim != nil {
		c.Receipt, c.Digest, c.LoadedBy = v.Claim.Number, v.Claim.Digest, cmp.Or(m.DuplicateOf, v.Claim.LoadedBy)
	}
	return m, c, ctx.Err()
}

// close is step 8. It returns the stored marker.
func (l *Lake) close(ctx context.Context, c *closure) (*closure, error) {
	stored, err := create(ctx, l.store, c.closedKey(), c)
	if err == nil && !c.Unmoved {
		err = l.noteMoved(ctx, stored)
	}
	return stored, err
}

// noteMoved records that a file has left the inbox after all. It is the only change ever made to a record.
func (l *Lake) noteMoved(ctx context.Context, c *closure) error {
	if !c.Unmoved {
		return nil
	}
	mended := *c
	mended.Unmoved = false
	data, err := encode(&mended)
	if err != nil {
		return err
	}
	return l.store.Put(ctx, c.closedKey(), data)
}

// deleteStaging deletes the plan before the rest, since the remains of unfinished writes are in no listing: it is
// open.json that leads the next process to them.
func (l *Lake) deleteStaging(ctx context.Context, v *verdict) error {
	if v.Plan != "" {
		if err := l.store.Sweep(ctx, string(v.Plan)); err != nil {
			return err
		}
	}
	return l.store.Sweep(ctx, v.stagingDir())
}
