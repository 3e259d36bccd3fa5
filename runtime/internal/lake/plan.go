package lake

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/internal/delta"
	"github.com/cupel-data/cupel/runtime/internal/metrics"
	"github.com/cupel-data/cupel/runtime/internal/pipeline"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// plan is plan.json, which is created at the end of the input. It is complete when each chunk has its metadata.
type plan struct {
	versioned
	Dir         planDir `json:"folder"`
	Fingerprint string  `json:"model_fingerprint"`
	ChunkSize   int64   `json:"chunk_size"`
	Staged      bool    `json:"staged"`

	Chunks   int           `json:"chunk_count"`
	Digest   string        `json:"digest"`
	Layouts  []feed.Layout `json:"layouts"`
	Warnings []string      `json:"warnings"`
	// Refusal says why the file could not be read to its end. Such a plan has no chunks.
	Refusal string `json:"refusal,omitempty"`

	// state is a supplier's, for the receipt.
	state json.RawMessage
	// covers is a supplier's, for the manifest.
	covers *Range
}

// newPlan starts a plan. Its folder depends on all that could give other chunks, so that different cuts never mix.
func (l *Lake) newPlan(r *run, staged bool) *plan {
	id := identify(r.model.Fingerprint, l.config.ChunkSize, staged, r.Started.UnixMicro())
	if r.supplier != nil { // which may give other records each time it is asked
		id = identify(rand.Text())
	}
	return &plan{
		versioned: current, Dir: r.plan(id), Fingerprint: r.model.Fingerprint, ChunkSize: l.config.ChunkSize,
		Staged: staged,
	}
}

// chunkMetadata is chunk_N_metadata.json. Creating it is what makes a chunk done, and chooses one attempt's files.
type chunkMetadata struct {
	versioned
	ParentMetadata  string          `json:"parent_metadata_s3_path"`
	DataSource      string          `json:"data_source"`
	InputChunk      string          `json:"input_chunk_s3_path"`
	OutputProcessed string          `json:"output_processed_s3_path"`
	OutputFiles     []string        `json:"output_files"`
	Errors          string          `json:"errors_s3_path"`
	Metrics         metrics.Metrics `json:"metrics"`

	// Contents has an entry for each of OutputFiles.
	Contents    []contents       `json:"contents"`
	ErrorBytes  int64            `json:"error_bytes,omitempty"`
	Keys        string           `json:"keys_s3_path,omitempty"`
	Quarantined *quarantinedFile `json:"quarantined,omitempty"`
	// Repeats has an entry for each check. See leavesKeysToGate.
	Repeats []int64 `json:"repeats,omitempty"`
	Fatal   string  `json:"fatal,omitempty"`
}

// contents is what a table needs to know about a data file.
type contents struct {
	Partition string `json:"partition,omitempty"`
	Rows      int64  `json:"rows"`
	Bytes     int64  `json:"bytes"`
	// Stats are for the log of a Delta table.
	Stats string `json:"stats,omitempty"`
}

// files lists everything that the chunk has staged.
func (c *chunkMetadata) files() []string {
	keys := append([]string{}, c.OutputFiles...)
	for _, key := range []string{c.Errors, c.Keys} {
		if key != "" {
			keys = append(keys, key)
		}
	}
	if c.Quarantined != nil {
		keys = append(keys, c.Quarantined.Key)
	}
	return keys
}

// attempt is the pipeline.Output of one try at some of a plan's chunks. Its file names are its own, so that what a
// chunk's metadata names is never written again.
type attempt struct {
	ctx    context.Context
	store  store.Store
	run    runName
	plan   *plan
	token  string
	chunks int
	// indexed is set when the data files need statistics, and has their columns.
	indexed delta.Schema
	// earlier holds the keys that the plan's folder had when the attempt began.
	earlier map[string]bool
	// marks creates the chunks' metadata while the pipeline goes on.
	marks errgroup.Group
}

const maxMarks = 4

func (l *Lake) newAttempt(ctx context.Context, r *run, p *plan) *attempt {
	a := &attempt{ctx: ctx, store: l.store, run: r.runName, plan: p, token: strings.ToLower(rand.Text()[:12])}
	a.marks.SetLimit(maxMarks)
	if isDelta(r.model) && r.model.Silver.Merge == nil {
		a.indexed = definitionOf(r.model).Schema.Without(r.model.Silver.PartitionBy)
	}
	return a
}

func (a *attempt) key(id pipeline.FileID) string {
	switch id.Role {
	case pipeline.Raw: // the same rows, whoever writes it
		return a.plan.Dir.rawKey(id.Chunk)
	case pipeline.Errors:
		return fmt.Sprintf("%s%s-chunk_%d_errors.parquet", a.plan.Dir, a.token, id.Chunk)
	case pipeline.Quarantined:
		return fmt.Sprintf("%s%s-chunk_%d_quarantined.parquet", a.plan.Dir, a.token, id.Chunk)
	case pipeline.Keys:
		return fmt.Sprintf("%s%s-chunk_%d_keys", a.plan.Dir, a.token, id.Chunk)
	default:
		return fmt.Sprintf("%s%s-%d-chunk_%d_processed.parquet", a.plan.Dir, a.token, id.Part, id.Chunk)
	}
}

// Create implements pipeline.Output.
func (a *attempt) Create(id pipeline.FileID) (store.Writer, error) {
	// A chunk that an earlier attempt did is read again, for the digest and the unique checks, but takes no space again.
	if a.earlier[a.plan.Dir.metadataKey(id.Chunk)] || a.earlier[a.key(id)] {
		return discard{}, nil
	}
	return a.store.Write(a.ctx, a.key(id))
}

type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) Commit() error               { return nil }
func (discard) Abort()                      {}

// Done implements pipeline.Output.
func (a *attempt) Done(chunk pipeline.Chunk) error {
	a.chunks = chunk.Index + 1
	if a.earlier[a.plan.Dir.metadataKey(chunk.Index)] {
		return nil
	}
	done := &chunkMetadata{
		versioned: current, ParentMetadata: a.run.manifestKey(), DataSource: a.run.Model, OutputFiles: []string{},
		Metrics: chunk.Metrics, Repeats: chunk.Repeats, Fatal: chunk.Fatal,
	}
	if a.plan.Staged {
		done.InputChunk = a.plan.Dir.rawKey(chunk.Index)
	}
	for _, file := range chunk.Files {
		switch key := a.key(file.FileID); file.Role {
		case pipeline.Raw: // only cut, not done
			return nil
		case pipeline.Errors:
			done.Errors, done.ErrorBytes = key, file.Bytes
		case pipeline.Keys:
			done.Keys = key
		case pipeline.Quarantined:
			stats := fmt.Sprintf(`{"numRecords":%d}`, file.Rows)
			done.Quarantined = &quarantinedFile{key, contents{Rows: file.Rows, Bytes: file.Bytes, Stats: stats}}
		case pipeline.Data:
			done.OutputProcessed = cmp.Or(done.OutputProcessed, key)
			done.OutputFiles = append(done.OutputFiles, key)
			c := contents{Partition: file.Partition, Rows: file.Rows, Bytes: file.Bytes}
			if a.indexed != nil {
				c.Stats = a.indexed.Stats(file.Rows, file.Stats)
			}
			done.Contents = append(done.Contents, c)
		}
	}
	a.marks.Go(func() error {
		_, err := create(a.ctx, a.store, a.plan.Dir.metadataKey(chunk.Index), done)
		return err
	})
	return a.ctx.Err()
}

// end waits for the chunks' metadata, and returns the first of the pipeline's error and its own.
func (a *attempt) end(pipelineErr error) error { return cmp.Or(pipelineErr, a.marks.Wait()) }
