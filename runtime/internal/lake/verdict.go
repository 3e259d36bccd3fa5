package lake

import (
	"cmp"
	"context"
	"encoding/json"
)

// verdict is all that steps 5 to 8 need. It speaks only of files and receipts, not of how they came about, so anything
// that can be said as "add these, remove those, under this receipt" is published by the same steps.
type verdict struct {
	versioned
	runName
	// Outcome is what the run comes to if it wins its receipt.
	Outcome Status `json:"outcome"`
	// Reason says why a run was abandoned. Such a verdict has nothing more.
	Reason string `json:"reason,omitempty"`

	History history `json:"history,omitzero"`
	// Claim is the receipt to create. A run that leaves the path's history as it was has none.
	Claim  *receipt `json:"claim,omitempty"`
	Change change   `json:"change,omitzero"`
	// Quarantine is the change to the model's quarantine table, if any.
	Quarantine *change `json:"quarantine,omitempty"`

	Manifest *Manifest `json:"manifest,omitempty"`
	Errors   []staged  `json:"errors,omitempty"`
	Source   delivery  `json:"source,omitzero"`
	// AfterLoad is the model's `after_load`.
	AfterLoad string  `json:"after_load,omitempty"`
	Plan      planDir `json:"plan,omitempty"`

	// state is on its way from the plan to Claim.
	state json.RawMessage
}

// staged is a file in staging and the fixed name that it is to have.
type staged struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Bytes int64  `json:"bytes"`
}

// decide is step 4. Of all the verdicts proposed for a run, it returns the one that stands.
func (l *Lake) decide(ctx context.Context, proposed *verdict) (*verdict, error) {
	return create(ctx, l.store, proposed.verdictKey(), proposed)
}

// abandon decides that a run comes to nothing, unless it is decided already.
func (l *Lake) abandon(ctx context.Context, name runName, reason error) (*verdict, error) {
	return l.decide(ctx, &verdict{versioned: current, runName: name, Outcome: abandoned, Reason: reason.Error()})
}

func (r *run) newManifest() Manifest {
	m := NewManifest(r.model, r.Source.Path)
	m.RunID, m.StartTimestamp = r.ID, r.Started
	return m
}

// newVerdict starts a verdict, which fail, duplicate or load completes.
func (r *run) newVerdict(p *plan) *verdict {
	m := r.newManifest()
	m.Dialect, m.Digest, m.Warnings = DialectOf(p.Layouts), p.Digest, append(m.Warnings, p.Warnings...)
	m.Range = p.covers
	for chunk := 0; p.Staged && chunk < p.Chunks; chunk++ {
		m.RawChunks = append(m.RawChunks, p.Dir.rawKey(chunk))
	}
	return &verdict{
		versioned: current, runName: r.runName, History: r.History, Manifest: &m, Source: r.Source,
		AfterLoad: cmp.Or(r.model.Source.AfterLoad, "archive"), Plan: p.Dir, state: p.state,
	}
}

func (v *verdict) keepErrors(chunks []*chunkMetadata) {
	for i, chunk := range chunks {
		if chunk.Errors != "" {
			v.Errors = append(v.Errors, staged{From: chunk.Errors, To: v.errorsKey(i), Bytes: chunk.ErrorBytes})
			v.Manifest.ErrorFiles = append(v.Manifest.ErrorFiles, v.errorsKey(i))
		}
	}
}

func (v *verdict) fail(reason string) *verdict {
	v.Outcome, v.Manifest.Status, v.Manifest.Error = Failed, Failed, reason
	return v
}

// duplicate claims a receipt too, though it changes no rows: otherwise an older delivery of other bytes, decided but
// not yet claimed, could still come after it.
func (v *verdict) duplicate(head receipt) *verdict {
	v.Outcome, *v.Manifest = Duplicate, v.Manifest.asDuplicateOf(head.LoadedBy)
	v.Claim = v.receiptAfter(head)
	v.Claim.LoadedBy = head.LoadedBy
	return v
}

func (v *verdict) load(head receipt, chunks []*chunkMetadata, replaces bool, replaced []string) *verdict {
	m := v.Manifest
	v.Outcome, m.Status, m.RemovedFiles = Loaded, Loaded, replaced
	v.Claim = v.receiptAfter(head)
	v.Claim.Clears = replaces
	v.Change = change{Table: m.Table, Format: plainParquet, Remove: replaced}
	count := 0
	for _, chunk := range chunks {
		count += len(chunk.OutputFiles)
	}
	for _, chunk := range chunks {
		for i, from := range chunk.OutputFiles {
			c := chunk.Contents[i]
			to := silverKey(m.Table, c.Partition, v.ID, len(v.Change.Add), count)
			v.Change.Add = append(v.Change.Add, dataFile{staged{from, to, c.Bytes}, c.Partition, c.Rows, c.Stats})
			m.OutputFiles = append(m.OutputFiles, to)
		}
	}
	return v
}

func (v *verdict) receiptAfter(head receipt) *receipt {
	next := &receipt{
		versioned: current, Number: head.Number + 1, runName: v.runName, Operation: delivered,
		Path: v.Source.Path, Digest: v.Manifest.Digest, LoadedBy: v.ID, State: head.State, Withheld: head.Withheld,
	}
	if v.state != nil {
		next.State = v.state
	}
	return next
}
