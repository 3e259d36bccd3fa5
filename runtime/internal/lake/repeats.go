package lake

import (
	"context"
	"errors"
	"slices"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/internal/hive"
	"github.com/cupel-data/cupel/runtime/internal/pipeline"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// seenBefore returns the keys that a run's unique checks start with. A replay continues a delivery, and so starts
// with those of its rows in the table.
func (l *Lake) seenBefore(ctx context.Context, r *run) (*pipeline.Seen, error) {
	seen, m := pipeline.NewSeen(r.model), r.mending()
	if seen == nil || m == nil || m.operation != Replay {
		return seen, nil
	}
	err := l.readKeys(ctx, r.model, m.runs, seen)
	if errors.Is(err, store.ErrNotFound) {
		// A rival that has taken the files out has overtaken this run too.
		if found, _ := l.lookAfter(ctx, place{m.ledger.history, m.ledger.head.Number}); found == withdrawn {
			return nil, ErrOvertaken
		}
	} else if !feed.IsBadInput(err) {
		return seen, err
	}
	return nil, mistakef("for check unique a replay needs the keys that are already loaded, and cannot read them (%s); "+
		"`process reload --model %s` checks the whole source instead", err.Error(), r.model.Name)
}

// readKeys adds the keys in the files that some runs have added to the table.
func (l *Lake) readKeys(ctx context.Context, model *impl.Model, runs []*verdict, seen *pipeline.Seen) error {
	var fields []impl.Field
	var places []int // in the model
	for i, field := range model.Fields {
		for _, check := range model.Checks {
			if check.Kind != impl.Unique || !slices.Contains(check.Fields, field.Name) {
				continue
			}
			// An omitted field reads as a null, and a key with a null repeats no other.
			if field.Omit && check.OnFail != impl.Warn {
				return feed.Refuse("%s is omitted from the table", field.Name)
			}
			if !slices.Contains(places, i) {
				fields, places = append(fields, impl.Field{Name: field.Name, Type: field.Type, Omit: field.Omit}), append(places, i)
			}
		}
	}
	vectors := make([]*column.Vector, len(model.Fields))
	add := func(block []*column.Vector) {
		for i, place := range places {
			vectors[place] = block[i]
		}
		seen.Add(vectors, block[0].Len())
	}
	if isDelta(model) {
		return l.readDeltaKeys(ctx, model, runs, fields, add)
	}
	for _, v := range runs {
		for _, data := range v.Change.Add {
			// Halfway through a reload, a file need not be partitioned as its table is.
			file, alone := TableFile{Key: data.To, Size: data.Bytes, Partition: hive.Parse(data.Partition)}, &Snapshot{}
			for _, value := range file.Partition {
				alone.PartitionBy = append(alone.PartitionBy, value.Name)
			}
			for block, err := range l.Scan(ctx, alone, []TableFile{file}, fields) {
				if err != nil {
					return err
				}
				add(block)
			}
		}
	}
	return nil
}
