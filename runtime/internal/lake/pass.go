package lake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/runtime/impl"
)

// passRecord is one in the numbered series of a table's reloads. Each delivery's receipt bears the number of the pass
// that reloaded it, so a pass that was interrupted goes on where it stopped, and racing commands share the work.
type passRecord struct {
	versioned
	Number int `json:"number"`
	// Fingerprints has an entry for each model that is reloaded.
	Fingerprints map[string]string `json:"model_fingerprints"`
	// Reshapes is set when the table gets a schema that its old files do not fit, so that the pass must be completed.
	Reshapes bool `json:"reshapes,omitempty"`
	// Rebuilds is set when the pass's first commit empties a Delta table. See planRebuild.
	Rebuilds bool `json:"rebuilds,omitempty"`
}

// pass is a reload as one command sees it.
type pass struct {
	passRecord
	table  string
	models []*impl.Model
	// begun is set when the record is stored already.
	begun bool
	// skips is set when a delivery is left out because later loads have replaced its rows.
	skips bool
	// readOnly is set under --dry-run. The rehearsal before a real reload may finish the runs of others.
	readOnly bool
	// schema, when set, is the table's next, and schemaNumber its place in the series.
	schema       *tableSchema
	schemaNumber int
}

func passKey(table string, number int) string {
	return fmt.Sprintf("%sreloads/%s.%d.json", receiptsDir, table, number)
}

func passDoneKey(table string, number int) string {
	return fmt.Sprintf("%sreloads/%s.%d.done.json", receiptsDir, table, number)
}

func (p *pass) hasDone(h *holding) bool { return h.runs[0].Pass >= p.Number }

func (p *pass) modelNames() []string {
	var names []string
	for _, model := range p.models {
		names = append(names, model.Name)
	}
	return names
}

// nextPass works out, without writing, the pass that reloads a model: the last if that is unfinished and the same.
func (l *Lake) nextPass(ctx context.Context, model *impl.Model) (*pass, error) {
	p := &pass{table: model.Silver.Table, models: []*impl.Model{model}}
	open, number, err := last[passRecord](ctx, l.store, func(number int) string { return passKey(p.table, number) })
	if err != nil {
		return nil, err
	}
	if open != nil {
		if done, err := read[versioned](ctx, l.store, passDoneKey(p.table, number)); err != nil {
			return nil, err
		} else if done != nil {
			open = nil
		}
	}
	p.Rebuilds = open != nil && open.Rebuilds
	if p.Reshapes = open != nil && open.Reshapes; p.Reshapes {
		if err := l.include(ctx, p, slices.Sorted(maps.Keys(open.Fingerprints))); err != nil {
			return nil, err
		}
	}
	if err := l.reshape(ctx, p); err != nil {
		return nil, err
	}
	p.versioned, p.Number, p.Fingerprints = current, number+1, map[string]string{}
	for _, model := range p.models {
		p.Fingerprints[model.Name] = model.Fingerprint
	}
	if open != nil && open.Reshapes == p.Reshapes && maps.Equal(open.Fingerprints, p.Fingerprints) {
		p.Number, p.begun = number, true
	}
	return p, nil
}

// withRows returns those of the named models, other than the pass's own, that have rows in its table.
func (l *Lake) withRows(ctx context.Context, p *pass, names []string) (found []string, err error) {
	for _, name := range names {
		if slices.Contains(p.modelNames(), name) {
			continue
		}
		ledgers, err := l.ledgersOf(ctx, name, p.table)
		if err != nil {
			return nil, err
		}
		if len(ledgers) > 0 {
			found = append(found, name)
		}
	}
	return found, nil
}

// include adds to a pass those of the named models that have rows in its table.
func (l *Lake) include(ctx context.Context, p *pass, names []string) error {
	names, err := l.withRows(ctx, p, names)
	for _, name := range names {
		model, known := l.config.Models.Lookup(name)
		if !known || model.Silver.Table != p.table {
			return mistakef("table %s cannot take the new schema while it has rows of model %s, which in this program "+
				"does not write to it; unload that model's runs, or give model %s a new `silver.table`",
				p.table, name, p.models[0].Name)
		}
		p.models = append(p.models, model)
	}
	return err
}

// reshape gives the pass a new schema for the table, if the stored one refuses its models. Other models that have rows
// there are left alone if their files fit the new schema, and are otherwise reloaded too.
func (l *Lake) reshape(ctx context.Context, p *pass) error {
	stored, number, err := last[tableSchema](ctx, l.store, func(number int) string { return schemaKey(p.table, number) })
	if stored == nil || !slices.ContainsFunc(p.models, func(m *impl.Model) bool { return len(stored.conflicts(m)) > 0 }) {
		return err
	}
	p.Reshapes, p.schemaNumber = true, number+1
	others, err := l.withRows(ctx, p, stored.writers())
	if err != nil {
		return err
	}
	if len(others) > 0 {
		if schema := stored.writtenBy(others); schema.addAll(p.models) == nil {
			p.schema = schema
			return nil
		}
		if err := l.include(ctx, p, others); err != nil {
			return err
		}
	}
	// Which columns are required is for the first model to say, and the others may be stricter.
	var refusal error
	for _, first := range p.models {
		schema := newSchema(first)
		schema.add(first)
		err := schema.addAll(p.models)
		if err == nil {
			p.schema = schema
			return nil
		} else if refusal == nil {
			refusal = mistakef("table %s cannot take the new schema of model %s, since %w; change the models alike and "+
				"reload again, or give one a new `silver.table`", p.table, first.Name, err)
		}
	}
	return refusal
}

// writers lists the models that have written to the table.
func (s *tableSchema) writers() []string {
	var names []string
	for _, column := range s.Columns {
		names = appendNew(names, column.Models...)
	}
	return names
}

// writtenBy returns the schema as it would be had only the named models written to the table.
func (s *tableSchema) writtenBy(names []string) *tableSchema {
	part := *s
	part.Columns = nil
	for _, column := range s.Columns {
		column.Models = slices.DeleteFunc(slices.Clone(column.Models), func(name string) bool {
			return !slices.Contains(names, name)
		})
		if len(column.Models) > 0 {
			part.Columns = append(part.Columns, column)
		}
	}
	return &part
}

func (s *tableSchema) addAll(models []*impl.Model) error {
	for _, model := range models {
		if conflicts := s.conflicts(model); len(conflicts) > 0 {
			return fmt.Errorf("model %s also has rows there and would not fit it: %s", model.Name, strings.Join(conflicts, "; "))
		}
		s.add(model)
	}
	return nil
}

var errRivalPass = errors.New("another reload or schema change of the table came first; try again")

// beginPass stores the pass and then the schema: once that is stored, only the pass shows that old files remain.
func (l *Lake) beginPass(ctx context.Context, p *pass) error {
	stored, err := create(ctx, l.store, passKey(p.table, p.Number), &p.passRecord)
	if err != nil {
		return err
	}
	if !maps.Equal(stored.Fingerprints, p.Fingerprints) || stored.Reshapes != p.Reshapes || stored.Rebuilds != p.Rebuilds {
		return errRivalPass
	}
	if p.schema == nil {
		return nil
	}
	schema, err := create(ctx, l.store, schemaKey(p.table, p.schemaNumber), p.schema)
	if err == nil && slices.ContainsFunc(p.models, func(m *impl.Model) bool { return len(schema.conflicts(m)) > 0 }) {
		return errRivalPass
	}
	return err
}

func (l *Lake) endPass(ctx context.Context, p *pass) error {
	_, err := create(ctx, l.store, passDoneKey(p.table, p.Number), &current)
	return err
}
