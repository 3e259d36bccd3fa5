package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/internal/engine"
	"github.com/cupel-data/cupel/runtime/internal/lake"
)

// deriveOutside runs the job in another program, and returns the Parquet files that it wrote as records.
func (a *attempt) deriveOutside(ctx context.Context, staging string) (*lake.Derived, error) {
	scratch, remove, err := newScratch()
	if err != nil {
		return nil, err
	}
	a.cleanups = append(a.cleanups, remove)
	locate, err := a.locateInputs(ctx, scratch)
	if err != nil {
		return nil, err
	}
	task := engine.Task{
		Model: a.Job, Script: a.code.script, Root: a.code.root, Inputs: a.engineInputs(locate),
		TableExists: len(a.own.Files) > 0, Scratch: scratch, Workers: a.Workers, SparkMaster: a.SparkMaster, Log: a.Log,
	}
	// Executors on other machines write to the lake. A local engine's folder is read as if it were one.
	holder, folder := a.Lake, staging+"result-"+strings.ToLower(rand.Text())
	if task.Output = locate(folder); !a.onCluster() {
		folder, task.Output = "result", filepath.Join(scratch, "result")
		if holder, err = lake.OpenToRead(ctx, scratch, nil); err != nil {
			return nil, err
		}
	}
	result, err := engine.Run(ctx, task)
	if err != nil {
		return nil, err
	}
	a.modules = result.Modules

	var writes []write
	for i, kind := range result.Writes {
		if kind == "" {
			continue
		}
		dir := folder + "/" + strconv.Itoa(i) + "/"
		files, err := holder.ParquetFiles(ctx, dir)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, engine.Failf("%s: the engine left no result in %s; Spark's executors must see the lake at the "+
				"path at which this program does", a.Job.Job.Run, holder.URL(dir))
		}
		writes = append(writes, write{kind, files})
	}
	request := feed.Request{Source: a.Job.Source, Fields: a.Job.Fields}
	if request.Source.Thousands == "" { // an engine spells numbers in one way, so there is no locale to settle
		request.Source.Decimal, request.Source.Thousands = cmp.Or(request.Source.Decimal, "."), "none"
	}
	return a.combine(ctx, writes, func(files []lake.TableFile) lake.Records {
		return resultRecords{holder.TableRecords(ctx, &lake.Snapshot{}, files, request), a.Job.Job.Run}
	})
}

// resultRecords blames a fault in the result's columns on the job, and not on a file that the user never sees.
type resultRecords struct {
	lake.Records
	run string
}

func (r resultRecords) Next(b *feed.Block) error {
	err := r.Records.Next(b)
	if bad, ok := errors.AsType[*feed.BadInput](err); ok {
		return fmt.Errorf("the result of %s: %w", r.run, bad)
	}
	return err
}
