package lake_test

import (
	"slices"

	"github.com/cupel-data/cupel/runtime/impl"
)

// scenario is an operation that must come to the same, whatever befalls it. To put another through every fault and
// race of faults_test.go, add it to the list below.
type scenario struct {
	name string
	// prepare brings a new world to the moment before the operation.
	prepare func(w *world)
	// operate is the operation, and is also how it is recovered. By default it loads the inbox.
	operate func(w *world) outcome
	// silver is what an undisturbed operation leaves in the table.
	silver []int64

	// change, when set, is done by somebody else after a fault, or in the middle of the operation. The end must then be
	// that of making the change before an undisturbed operation, or between two.
	change func(w *world)
	// mayBeUnrouted is set where change overwrites the source, which may then be lost to the archive.
	mayBeUnrouted bool

	// unstaged is set for an operation that has no stages, and repeats for one that does all its work again each time.
	unstaged, repeats bool
}

const inboxFile = "bronze/orders/a.csv"

func withPolicy(w *world, onRedelivery string) { w.models[0].Source.OnRedelivery = onRedelivery }

func withUnique(w *world, onFail impl.Action) {
	m := w.models[0]
	m.Checks = slices.Clone(m.Checks)
	m.Checks[slices.IndexFunc(m.Checks, func(c impl.Check) bool { return c.Kind == impl.Unique })].OnFail = onFail
}

func deliverFirst(w *world) { w.put(inboxFile, orders(1, 2, 3, 4)) }

func redeliver(policy, text string) func(*world) {
	return func(w *world) {
		withPolicy(w, policy)
		deliverFirst(w)
		w.expect(w.load(), "loaded")
		w.put(inboxFile, text)
	}
}

func overwritten(policy string) scenario {
	return scenario{
		name:    "the source is overwritten, with " + policy,
		prepare: func(w *world) { withPolicy(w, policy); deliverFirst(w) },
		silver:  []int64{1, 2, 4},
		change:  func(w *world) { w.put(inboxFile, orders(11, 13)) }, mayBeUnrouted: true,
	}
}

var scenarios = []scenario{
	{
		name:    "a file with a rejected row and a repeated key",
		prepare: func(w *world) { w.put(inboxFile, orders(4, 2, 3, 1, 2)) },
		silver:  []int64{1, 2, 2, 4},
	},
	{
		name: "a file that breaks a fatal rule, and one that cannot be read",
		prepare: func(w *world) {
			w.put(inboxFile, orders(2, 666))
			w.put("bronze/orders/b.csv", "colour,size\nred,1\n")
		},
	},
	{
		name:    "a named file",
		prepare: func(w *world) { w.putOutside("orders/a.csv", orders(2, 3)) },
		operate: func(w *world) outcome { return w.load(outsideURL + "orders/a.csv") },
		silver:  []int64{2},
	},
	{
		name: "repeats are dropped across chunks, and the file is deleted",
		prepare: func(w *world) {
			withUnique(w, impl.Drop)
			w.models[0].Source.AfterLoad = "delete"
			w.put(inboxFile, orders(2, 4, 2, 4, 6))
		},
		silver: []int64{2, 4, 6},
	},
	{name: "the same bytes again", prepare: redeliver("fail", orders(1, 2, 3, 4)), silver: []int64{1, 2, 4}},
	{name: "other bytes are refused", prepare: redeliver("fail", orders(12)), silver: []int64{1, 2, 4}},
	{name: "other bytes replace", prepare: redeliver("replace", orders(11, 12)), silver: []int64{11, 12}},
	{name: "other bytes are appended", prepare: redeliver("append", orders(12)), silver: []int64{1, 2, 4, 12}},
	overwritten("fail"),
	overwritten("replace"),
	overwritten("append"),
	{
		name:    "the model changes",
		prepare: deliverFirst,
		silver:  []int64{1, 2, 4},
		change:  func(w *world) { w.models = []*impl.Model{mended()} },
	},
	{
		name:    "the chunk size and the staging change",
		prepare: deliverFirst,
		silver:  []int64{1, 2, 4},
		change:  func(w *world) { w.config.ChunkSize, w.staged = 2, !w.staged },
	},
}
