package lake

import (
	"context"
	"slices"
)

// ledger is what a history comes to: the deliveries whose rows are in the table.
type ledger struct {
	history history
	head    receipt
	// holdings are in the order of their delivery.
	holdings []*holding
	// clearedBy is the run that last replaced all before it, and unloadedBy has the run that took out each delivery
	// since then.
	clearedBy  string
	unloadedBy map[string]string
}

// holding is a delivery whose rows are in the table.
type holding struct {
	// delivered is the receipt of its arrival. That run's id stands for the delivery.
	delivered receipt
	// runs put its rows in the table: the one that last loaded it whole, and then the replays of that one. The last of
	// them has the records that are still rejected.
	runs []receipt
	// duplicates brought the same bytes again.
	duplicates []receipt
	// replaced is set by a reload that finds other paths' rows in the place of all these.
	replaced bool
}

// readLedger reads a history back to the last receipt that cleared it.
func (l *Lake) readLedger(ctx context.Context, h history) (*ledger, error) {
	head, err := l.head(ctx, h)
	if err != nil {
		return nil, err
	}
	receipts := []receipt{head} // newest first
	cleared := func(r receipt) bool { return r.Clears }
	for batch := receipts; batch[len(batch)-1].Number > 1 && !slices.ContainsFunc(batch, cleared); {
		below := batch[len(batch)-1].Number
		batch = make([]receipt, min(below-1, maxRequests))
		err := l.fanOut(ctx, len(batch), func(ctx context.Context, i int) error {
			r, err := mustRead[receipt](ctx, l.store, h.receiptKey(below-1-i))
			if err == nil {
				batch[i] = *r
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		receipts = append(receipts, batch...)
	}
	g := &ledger{history: h, unloadedBy: map[string]string{}}
	for _, r := range slices.Backward(receipts) {
		g.enter(r)
	}
	return g, nil
}

// catchUp enters the receipts that have been created since the ledger was read.
func (l *Lake) catchUp(ctx context.Context, g *ledger) error {
	for {
		r, err := read[receipt](ctx, l.store, g.history.receiptKey(g.head.Number+1))
		if r == nil {
			return err
		}
		g.enter(*r)
	}
}

func (g *ledger) enter(r receipt) {
	if g.head = r; r.Clears {
		g.holdings, g.clearedBy = nil, r.ID
	}
	if r.Operation == delivered {
		if r.LoadedBy == r.ID {
			g.holdings = append(g.holdings, &holding{delivered: r, runs: []receipt{r}})
		} else if h := g.find(r.LoadedBy); h != nil {
			h.duplicates = append(h.duplicates, r)
		}
		return
	}
	switch h := g.find(r.Delivery); {
	case h == nil:
	case r.Operation == Replay:
		h.runs = append(h.runs, r)
	case r.Operation == Reload:
		h.runs = []receipt{r}
	case r.Operation == Unload:
		g.holdings, g.unloadedBy[r.Delivery] = g.without(h), r.ID
	}
}

// find returns the holding of the delivery that a run brought, or nil.
func (g *ledger) find(runID string) *holding {
	for _, h := range slices.Backward(g.holdings) {
		if h.delivered.ID == runID {
			return h
		}
	}
	return nil
}

func (g *ledger) without(h *holding) []*holding {
	return slices.DeleteFunc(slices.Clone(g.holdings), func(other *holding) bool { return other == h })
}

// verdictsOf returns the verdicts of receipts' runs.
func (l *Lake) verdictsOf(ctx context.Context, receipts ...receipt) ([]*verdict, error) {
	verdicts := make([]*verdict, len(receipts))
	for i, r := range receipts {
		var err error
		if verdicts[i], err = mustRead[verdict](ctx, l.store, r.verdictKey()); err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}
