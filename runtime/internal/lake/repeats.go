package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/internal/source/feed"
	"github.com/cupel-data/cupel/internal/source/parquet"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/impl/convert"
	"github.com/cupel-data/cupel/runtime/impl/scalar"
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
	keys, err := newKeyReader(r.model)
	for _, v := range m.runs {
		for _, file := range v.Change.Add {
			if err == nil {
				err = l.readKeys(ctx, keys, file, seen)
			}
		}
	}
	if errors.Is(err, store.ErrNotFound) {
		// A rival that has taken the files out has overtaken this run too.
		if found, _ := l.lookAfter(ctx, place{m.ledger.history, m.ledger.head.Number}); found == withdrawn {
			return nil, ErrOvertaken
		}
	} else if !feed.IsBadInput(err) {
		return seen, err
	}
	return nil, mistakef("a replay must compare the keys of check unique with those already loaded, but %s; "+
		"`process reload --model %s` checks the whole source instead", err.Error(), r.model.Name)
}

// keyReader reads the fields of a model's unique checks back from its table.
type keyReader struct {
	model *impl.Model
	// fields are asked of each file, and at has the place of each in the model.
	fields     []impl.Field
	at         []int
	converters []*convert.Converter
	vectors    []*column.Vector // by the model's fields
}

func newKeyReader(model *impl.Model) (*keyReader, error) {
	k := &keyReader{model: model, vectors: make([]*column.Vector, len(model.Fields))}
	for _, check := range model.Checks {
		for i, field := range model.Fields {
			if check.Kind != impl.Unique || !slices.Contains(check.Fields, field.Name) {
				continue
			}
			if field.Omit && check.OnFail != impl.Warn {
				return nil, feed.Refuse("%s is omitted from the table", field.Name)
			}
			converter, err := convert.New(field.Type, convert.Options{})
			if err != nil {
				return nil, err
			}
			// An omitted field is in no file, and a key with a null repeats no other.
			k.fields = append(k.fields, impl.Field{Name: field.Name, Type: field.Type, From: []string{field.Name}})
			k.at, k.converters, k.vectors[i] = append(k.at, i), append(k.converters, converter), column.NewVector(field.Type)
		}
	}
	return k, nil
}

func (l *Lake) readKeys(ctx context.Context, k *keyReader, data dataFile, seen *pipeline.Seen) error {
	file, err := l.OpenFile(ctx, TableFile{Key: data.To})
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("%s is %w", l.URL(data.To), store.ErrNotFound)
	} else if err != nil {
		return err
	}
	defer file.Close()
	request := feed.Request{Fields: k.fields, Source: impl.Source{MissingColumns: "ignore"}}
	blocks, err := parquet.OpenColumns(file, data.Bytes, request, nil)
	if err != nil {
		return err
	}
	partition := hive.Parse(data.Partition)
	for b := new(feed.Block); ; {
		if err := blocks.Next(b); feed.AtEnd(err) {
			return nil
		} else if err != nil {
			return err
		}
		for i, field := range k.fields {
			cells := &b.Columns[i]
			if j := slices.IndexFunc(partition, func(v hive.Value) bool { return strings.EqualFold(v.Name, field.Name) }); j >= 0 {
				cells = repeated(partition[j], b.Count)
			}
			if failures := k.converters[i].Convert(k.vectors[k.at[i]], cells, scalar.Locale{}, nil); len(failures) > 0 {
				return feed.Refuse("%s in %s is not a %s", field.Name, l.URL(data.To), field.Type)
			}
		}
		seen.Add(k.vectors, b.Count)
	}
}

func repeated(value hive.Value, n int) *column.Cells {
	form, cells := column.Quoted, &column.Cells{}
	if value.Null {
		form = column.Null
	}
	for range n {
		cells.Append(form, value.Text)
	}
	return cells
}
