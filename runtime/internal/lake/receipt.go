package lake

import (
	"context"
	"encoding/json"
	"slices"
)

// receipt is one entry in the history of a source path. The history puts all that happens to the path's rows in one
// order: each run decides against the last receipt, and takes effect only if it creates the next.
type receipt struct {
	versioned
	Number int `json:"number"`
	// The run's verdict lists the files that the receipt added and removed.
	runName
	Operation string `json:"operation"`
	Path      string `json:"path"`
	// Digest is that of the path's latest bytes in the table, and LoadedBy the run that put them there. With no
	// digest, the table holds nothing from the path.
	Digest   string `json:"digest"`
	LoadedBy string `json:"loaded_by"`
	// Clears is set when no file of an earlier receipt is left.
	Clears bool `json:"clears,omitempty"`
	// State is the last that an Input gave.
	State json.RawMessage `json:"state,omitempty"`
	// Delivery is the run whose delivery a replay, reload or unload mends, and Pass the number of a reload.
	Delivery string `json:"delivery_run_id,omitempty"`
	Pass     int    `json:"pass,omitempty"`
	// Withheld is the run that last answered for a file which stayed in the inbox when it was unloaded.
	Withheld string `json:"withheld,omitempty"`
}

// delivered is the Operation of a file's arrival.
const delivered = "deliver"

// head returns the last receipt of a history, which for an empty one is numbered 0.
func (l *Lake) head(ctx context.Context, h history) (receipt, error) {
	head, _, err := last[receipt](ctx, l.store, h.receiptKey)
	if head == nil {
		return receipt{}, err
	}
	return *head, nil
}

// liveFiles lists the table's files that hold a path's rows once the receipt of that number is carried out.
func (l *Lake) liveFiles(ctx context.Context, h history, number int) ([]string, error) {
	var live []string
	removed := map[string]bool{}
	for ; number > 0; number-- {
		r, v, err := l.entry(ctx, h, number)
		if err != nil {
			return nil, err
		}
		for _, file := range v.Change.Add {
			if !removed[file.To] {
				live = append(live, file.To)
			}
		}
		if r.Clears {
			break
		}
		for _, key := range v.Change.Remove {
			removed[key] = true
		}
	}
	slices.Sort(live)
	return live, nil
}

// entry returns a receipt that exists, with its run's verdict.
func (l *Lake) entry(ctx context.Context, h history, number int) (*receipt, *verdict, error) {
	r, err := mustRead[receipt](ctx, l.store, h.receiptKey(number))
	if err != nil {
		return nil, nil, err
	}
	v, err := mustRead[verdict](ctx, l.store, r.verdictKey())
	return r, v, err
}

// claim is step 5. It returns the verdict to carry out: the run's own, or what is left of it if another run holds the
// receipt. Both follow from records that never change, so all who finish the run agree.
func (l *Lake) claim(ctx context.Context, v *verdict) (*verdict, error) {
	if v.Claim == nil {
		return v, nil
	}
	// The run before must be over, down to its staging: while that exists, a slow worker could publish from it what
	// this run is about to remove.
	if v.Claim.Number > 1 {
		_, before, err := l.entry(ctx, v.History, v.Claim.Number-1)
		if err != nil {
			return nil, err
		}
		if _, err := l.finish(ctx, before); err != nil {
			return nil, err
		}
	}
	holder, err := create(ctx, l.store, v.History.receiptKey(v.Claim.Number), v.Claim)
	switch {
	case err != nil:
		return nil, err
	case holder.runName == v.runName:
		return v, nil
	case v.Source.Follows != nil || holder.Digest != v.Claim.Digest:
		return &verdict{runName: v.runName, Outcome: abandoned, Reason: "run " + holder.ID + " came first"}, nil
	}
	lost, manifest := *v, v.Manifest.asDuplicateOf(holder.LoadedBy)
	lost.Outcome, lost.Manifest, lost.Change, lost.Errors = Duplicate, &manifest, change{}, nil
	lost.Quarantine = nil
	return &lost, nil
}
