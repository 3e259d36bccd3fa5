package infer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/cupel-data/cupel/gen/internal/ir"
	"github.com/cupel-data/cupel/gen/internal/spec"
	"github.com/cupel-data/cupel/runtime/impl"
)

// Declare judges a model's name, which may be empty, and source keys written as KEY=VALUE, as they would be judged
// in a model. A key that takes a list may be repeated, and a limit is written as limits.nesting=9.
func Declare(name string, settings []string) (ir.Source, error) {
	var keys, limits []string
	values := map[string][]string{}
	for _, setting := range settings {
		key, value, ok := strings.Cut(setting, "=")
		if !ok {
			return ir.Source{}, fmt.Errorf("a source key is written as KEY=VALUE, not as %q", setting)
		}
		if limit, ok := strings.CutPrefix(key, "limits."); ok {
			limits = append(limits, strconv.Quote(limit)+": "+strconv.Quote(value))
			continue
		}
		if values[key] == nil {
			keys = append(keys, key)
		}
		values[key] = append(values[key], strconv.Quote(value))
	}
	var entries []string
	for _, key := range keys {
		value := strings.Join(values[key], ", ")
		if len(values[key]) > 1 {
			value = "[" + value + "]"
		}
		entries = append(entries, strconv.Quote(key)+": "+value)
	}
	if limits != nil {
		entries = append(entries, "limits: {"+strings.Join(limits, ", ")+"}")
	}
	model, err := compile(fmt.Appendf(nil, "{name: %q, source: {%s}, fields: [{name: a, type: string}]}",
		cmp.Or(name, "a"), strings.Join(entries, ", ")))
	if mistakes, ok := errors.AsType[spec.Diagnostics](err); ok {
		return ir.Source{}, errors.New(mistakes[0].Message) // its position is in no file of the user's
	} else if err != nil {
		return ir.Source{}, err
	}
	return model.Source, nil
}

func compile(text []byte) (*ir.Model, error) {
	models, err := ir.LoadFS(fstest.MapFS{"model.yaml": {Data: text}}, "", spec.Limits{})
	if err != nil {
		return nil, err
	}
	return models[0], nil
}

// readingKeys returns the keys that bear on reading a file.
func readingKeys(s ir.Source) impl.Source {
	return impl.Source{
		Format: s.Format, Delimiter: s.Delimiter, Quote: s.Quote, Escape: s.Escape, Comment: s.Comment,
		SingleLine: s.SingleLine, Header: s.Header, Columns: slices.Clone(s.Columns), SkipRows: s.SkipRows,
		Encoding: s.Encoding, Decimal: s.Decimal, Thousands: s.Thousands, Nulls: s.Nulls, Trim: s.Trim, Records: s.Records,
		MissingColumns: s.MissingColumns, Limits: impl.Limits(s.Limits),
	}
}
