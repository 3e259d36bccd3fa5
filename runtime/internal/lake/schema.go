package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/runtime/impl"
)

// ErrSchema is matched by the Mistake of a model whose columns its table refuses.
var ErrSchema = errors.New("does not fit table")

// tableSchema is one in the numbered series of a table's schemas. Each accepts all that the one before it stored.
type tableSchema struct {
	versioned
	// Format is empty for plain Parquet.
	Format      string        `json:"format,omitempty"`
	PartitionBy []string      `json:"partition_by"`
	Columns     []tableColumn `json:"columns"`
}

type tableColumn struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Nullable bool   `json:"nullable"`
	// Models have written the column. Another model may leave it out, but for one of these that is a change.
	Models []string `json:"models"`
}

// admits returns a Mistake if the model's table refuses its schema.
func (l *Lake) admits(ctx context.Context, model *impl.Model) error {
	_, _, err := l.nextSchema(ctx, model)
	return err
}

// evolveSchema makes the table's stored schema cover the model's. Of two racing changes one takes the next number, and
// the other is judged again against it.
func (l *Lake) evolveSchema(ctx context.Context, model *impl.Model) error {
	for {
		next, number, err := l.nextSchema(ctx, model)
		if next == nil {
			return err
		}
		stored, err := create(ctx, l.store, schemaKey(model.Silver.Table, number), next)
		if stored == next || err != nil {
			return err
		}
	}
}

// nextSchema returns the schema that the table needs for the model, and its number; or nil if the last will do.
func (l *Lake) nextSchema(ctx context.Context, model *impl.Model) (*tableSchema, int, error) {
	if _, ok := l.covered.Load(model.Name); ok {
		return nil, 0, nil
	}
	table := model.Silver.Table
	schema, number, err := last[tableSchema](ctx, l.store, func(number int) string { return schemaKey(table, number) })
	if err != nil {
		return nil, 0, err
	}
	if err := l.checkFormat(ctx, model, schema); err != nil {
		return nil, 0, err
	}
	if schema == nil || startsAfresh(model) && len(schema.conflicts(model)) > 0 {
		schema = newSchema(model)
	} else if conflicts := schema.conflicts(model); len(conflicts) > 0 {
		rebuild := ""
		if model.Silver.Merge == nil { // which cannot be reloaded
			rebuild = " rebuild the table with `process reload --model " + model.Name + "`,"
		}
		return nil, 0, mistakef("model %s %w %s: %s. Only a new nullable column can be added to a table: undo the "+
			"change,%s or give the model a new `silver.table`", model.Name, ErrSchema, table, strings.Join(conflicts, "; "), rebuild)
	}
	if !schema.add(model) {
		l.covered.Store(model.Name, true)
		return nil, 0, nil
	}
	return schema, number + 1, nil
}

// checkFormat refuses to mix plain Parquet and Delta in one folder. The schema is nil if the lake has stored none.
func (l *Lake) checkFormat(ctx context.Context, model *impl.Model, schema *tableSchema) error {
	format := model.Silver.Format
	if schema != nil {
		format = schema.Format
	} else if !isDelta(model) {
		if found, err := l.Delta(model.Silver.Table).HasLog(ctx); err != nil {
			return err
		} else if found {
			format = deltaFormat
		}
	}
	if format == model.Silver.Format {
		return nil
	}
	return mistakef("model %s %w %s: the table's format is %s and the model's %s; give the model a new `silver.table`",
		model.Name, ErrSchema, model.Silver.Table, cmp.Or(format, plainParquet), cmp.Or(model.Silver.Format, plainParquet))
}

// newSchema returns the schema of an empty table, to which the model's columns are still to be added.
func newSchema(model *impl.Model) *tableSchema {
	return &tableSchema{versioned: current, Format: model.Silver.Format, PartitionBy: append([]string{}, model.Silver.PartitionBy...)}
}

// conflicts lists the ways in which the model's files would disagree with those in the table.
func (s *tableSchema) conflicts(model *impl.Model) []string {
	var found []string
	note := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	if !slices.Equal(s.PartitionBy, model.Silver.PartitionBy) {
		note("the table is partitioned by [%s] and the model by [%s]",
			strings.Join(s.PartitionBy, ", "), strings.Join(model.Silver.PartitionBy, ", "))
	}
	written := map[string]bool{}
	for _, field := range model.Fields {
		if field.Omit {
			continue
		}
		// Most engines ignore case, and would take two such columns for one.
		i := slices.IndexFunc(s.Columns, func(c tableColumn) bool { return strings.EqualFold(c.Name, field.Name) })
		if i < 0 {
			if field.Required {
				note("the new column %s is never null, but the rows already in the table have no value for it", field.Name)
			}
			continue
		}
		column := s.Columns[i]
		written[column.Name] = true
		switch {
		case column.Name != field.Name:
			note("column %s is spelled %s in the model", column.Name, field.Name)
		case column.Type != field.Type.String():
			note("column %s is %s in the table and %s in the model", column.Name, column.Type, field.Type)
		case !column.Nullable && !field.Required:
			note("column %s is required in the table and nullable in the model", column.Name)
		}
	}
	for _, column := range s.Columns {
		if !written[column.Name] && (!column.Nullable || slices.Contains(column.Models, model.Name)) {
			note("column %s is not in the model", column.Name)
		}
	}
	return found
}

// add records the model's columns, and reports whether anything was new.
func (s *tableSchema) add(model *impl.Model) (changed bool) {
	for _, field := range model.Fields {
		if field.Omit {
			continue
		}
		i := slices.IndexFunc(s.Columns, func(c tableColumn) bool { return c.Name == field.Name })
		if i < 0 {
			i = len(s.Columns)
			s.Columns = append(s.Columns, tableColumn{Name: field.Name, Type: field.Type.String(), Nullable: !field.Required})
		}
		if column := &s.Columns[i]; !slices.Contains(column.Models, model.Name) {
			column.Models, changed = append(column.Models, model.Name), true
		}
	}
	return changed
}
