package lake_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cupel-data/cupel/internal/laketest/generated"
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/lake/catalog"
	"github.com/cupel-data/cupel/runtime/internal/lake/intake"
	"github.com/cupel-data/cupel/runtime/internal/lake/stages"
	"github.com/cupel-data/cupel/runtime/internal/registry"
	"github.com/cupel-data/cupel/runtime/internal/store"
	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

// model returns a copy of a generated model, for a test to change.
func model(name string) *impl.Model {
	m, ok := generated.Registry().Lookup(name)
	if !ok {
		panic("no model " + name)
	}
	changed := *m
	return &changed
}

// mended is a later version of orders, which accepts every amount.
func mended() *impl.Model {
	m := model("refunds")
	m.Name, m.Match = "orders", model("orders").Match
	return m
}

// orders is a file of that model. An id that ends in 3 has a negative amount, and so is rejected; 666 fails the file.
func orders(ids ...int) string {
	text := []byte("id,region,amount\n")
	for _, id := range ids {
		amount := id
		if id%10 == 3 {
			amount = -id
		}
		text = fmt.Appendf(text, "%d,%s,%d\n", id, []string{"even", "odd"}[id%2], amount)
	}
	return string(text)
}

// world is a lake, the files outside it, and how commands are run against them.
type world struct {
	t       *testing.T
	store   store.Store
	outside *storetest.Memory
	models  []*impl.Model
	config  lake.Config
	// staged has load go through the three stages.
	staged bool
	// subject is the run that a scenario mends.
	subject string
}

func newWorld(t *testing.T) *world {
	return &world{
		t: t, store: storetest.NewMemory(), outside: storetest.NewMemory(), models: []*impl.Model{model("orders")},
		config: lake.Config{Workers: 1, ChunkSize: 3},
	}
}

// fork returns an independent copy of a world in memory.
func (w *world) fork() *world {
	forked := *w
	forked.store, forked.outside, forked.models = w.store.(*storetest.Memory).Clone(), w.outside.Clone(), nil
	for _, m := range w.models {
		forked.models = append(forked.models, new(*m))
	}
	return &forked
}

// through returns the same world as one process sees it.
func (w *world) through(s store.Store) *world {
	seen := *w
	seen.store = s
	return &seen
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) put(key, text string) {
	w.t.Helper()
	w.must(w.store.Put(context.Background(), key, []byte(text)))
}

// outsideStore is the store of named files, at an address of its own.
type outsideStore struct{ store.Store }

const outsideURL = "memory://outside/"

func (outsideStore) URL(key string) string { return outsideURL + key }

func (w *world) putOutside(key, text string) string {
	w.must(w.outside.Put(context.Background(), key, []byte(text)))
	return outsideURL + key
}

// outcome is what one or more commands reported.
type outcome struct {
	results []lake.Result
	err     error
}

func (o outcome) then(next outcome) outcome {
	return outcome{append(o.results, next.results...), errors.Join(o.err, next.err)}
}

// statuses lists the manifests' statuses in the order reported.
func (o outcome) statuses() string {
	var statuses []string
	for _, result := range o.results {
		if result.Manifest != nil {
			statuses = append(statuses, string(result.Manifest.Status))
		}
	}
	return strings.Join(statuses, " ")
}

func (o outcome) manifest() *catalog.Manifest {
	for _, result := range o.results {
		if result.Manifest != nil {
			return result.Manifest
		}
	}
	return &catalog.Manifest{}
}

// command runs one command, as a new process would.
func (w *world) command(do func(context.Context, *lake.Lake) error) (o outcome) {
	config := w.config
	if config.Models, o.err = registry.Select(registry.New(w.models...), "", ""); o.err != nil {
		return o
	}
	config.Report = func(result lake.Result) { o.results, o.err = append(o.results, result), errors.Join(o.err, result.Err) }
	if w.outside != nil {
		config.Outside = func(ctx context.Context, location string) (store.Store, store.Object, error) {
			object, err := w.outside.Stat(ctx, strings.TrimPrefix(location, outsideURL))
			return outsideStore{w.outside}, object, err
		}
	}
	err := do(context.Background(), lake.New(w.store, config))
	o.err = errors.Join(o.err, err)
	return o
}

func (w *world) run(files ...string) outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error { return intake.Run(ctx, l, files) })
}

func (w *world) chunk(files ...string) outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error { return intake.Cut(ctx, l, files) })
}

func (w *world) bronze() outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error { return stages.RunBronze(ctx, l) })
}

func (w *world) conclude() outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error { return stages.RunLoad(ctx, l) })
}

// load loads the inbox or the named files, in one pass or in stages.
func (w *world) load(files ...string) outcome {
	if w.staged {
		return w.chunk(files...).then(w.bronze()).then(w.conclude())
	}
	return w.run(files...)
}

// expect checks that commands met no error and reported the given statuses.
func (w *world) expect(o outcome, statuses string) outcome {
	w.t.Helper()
	w.must(o.err)
	if got := o.statuses(); got != statuses {
		w.t.Fatalf("reported %q, want %q: %+v", got, statuses, o.results)
	}
	return o
}

// bothWays runs a test in one pass and in stages.
func bothWays(t *testing.T, test func(t *testing.T, w *world)) {
	for name, staged := range map[string]bool{"one pass": false, "staged": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.staged = staged
			test(t, w)
		})
	}
}
