package lake_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/impl/column"
	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/mistake"
)

func TestSeveralModelsFeedATableAndAddNullableColumns(t *testing.T) {
	w := newWorld(t)
	w.models = append(w.models, model("noted_orders"))
	w.put(inboxFile, orders(1))
	w.expect(w.run(), "loaded")
	w.put("bronze/noted_orders/a.csv", "id,region,amount,note\n2,even,2,hello\n")
	w.expect(w.run(), "loaded")
	w.put("bronze/orders/b.csv", orders(4))
	w.expect(w.run(), "loaded")
	w.expectSilver(1, 2, 4)
}

func TestOtherSchemaChangesAreRefused(t *testing.T) {
	// The model is refused before its mapper runs, so its description alone need change.
	for want, change := range map[string]func(m *impl.Model){
		"column amount is int64 in the table and string in the model": func(m *impl.Model) { m.Fields[2].Type.Kind = column.String },
		"column amount is not in the model":                           func(m *impl.Model) { m.Fields[2].Omit = true },
		"column amount is spelled Amount":                             func(m *impl.Model) { m.Fields[2].Name = "Amount" },
		"column id is required in the table and nullable":             func(m *impl.Model) { m.Fields[0].Required = false },
		"partitioned by [region] and the model by []":                 func(m *impl.Model) { m.Silver.PartitionBy = nil },
		"the new column extra is never null": func(m *impl.Model) {
			m.Fields = append(m.Fields, impl.Field{Name: "extra", Type: column.Type{Kind: column.Bool}, Required: true})
		},
	} {
		w := newWorld(t)
		w.put("bronze/orders/first.csv", orders(1))
		w.expect(w.run(), "loaded")
		w.models[0].Fields = slices.Clone(w.models[0].Fields)
		change(w.models[0])
		w.put(inboxFile, orders(2))
		if err := w.run().err; !mistake.Is(err) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "silver.table") {
			t.Errorf("got %v, want %q", err, want)
		}
		w.expectSilver(1)
		w.expectPlaces("archived_bronze/orders/RUN/first.csv", inboxFile)
	}
}

func TestOfTwoRacingSchemasOneIsRefused(t *testing.T) {
	for _, pause := range []string{"plan.json", "receipts/tables"} {
		w := newWorld(t)
		w.models = append(w.models, priced())
		rival := w.putOutside("priced_orders/a.csv", orders(2))
		w.put(inboxFile, orders(1))
		if err := w.pausing("Create", pause, func() { w.expect(w.run(rival), "loaded") }).run().err; !errors.Is(err, lake.ErrSchema) {
			t.Errorf("got %v", err)
		}
		w.expectSilver(2)
		w.expectPlaces(inboxFile)
	}
}

func TestAFailedFileFixesNoSchema(t *testing.T) {
	w := newWorld(t)
	w.models = append(w.models, priced())
	w.expect(w.run(w.putOutside("orders/a.csv", orders(666))), "failed")
	w.expect(w.run(w.putOutside("priced_orders/a.csv", orders(1))), "loaded")
}

// priced is a model that cannot share the table of orders, as if from another program.
func priced() *impl.Model {
	m := model("priced_orders")
	m.Silver.Table = "orders"
	return m
}
