// Package merge applies change events to a Delta table.
package merge

import (
	"context"

	"github.com/cupel-data/cupel/runtime/internal/delta"
)

// Check returns a delta.Refusal if the table cannot be merged into in that way.
func Check(_ context.Context, s *delta.Snapshot, _ *Spec) error {
	return s.Table().Refusef("cannot be merged into by this program")
}

// Apply makes a change apply the events in staged files.
func Apply(ctx context.Context, c *delta.Change, _ *delta.Output, spec *Spec, _ []string) error {
	return Check(ctx, c.Snapshot, spec)
}
