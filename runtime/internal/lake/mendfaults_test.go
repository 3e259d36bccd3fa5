package lake_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/mistake"
	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

func replayFirst(w *world) outcome { return w.replay(w.subject) }
func unloadFirst(w *world) outcome { return w.unload(w.subject) }

func readyToMend(w *world) {
	w.subject = w.deliverFlawed()
	w.correct(mended())
}

func partlyReplayed(w *world) {
	readyToMend(w)
	w.expect(replayFirst(w), "loaded")
}

// mendScenarios go through the faults and races of faults_test.go, with the rest.
var mendScenarios = []scenario{
	{
		name:    "a stream's batches",
		prepare: func(*world) {},
		operate: func(w *world) outcome { return w.drain(2, 3, 4) },
		silver:  []int64{2, 4}, unstaged: true,
	},
	{
		name: "a replay that drops a repeat",
		prepare: func(w *world) {
			w.subject = w.deliver(inboxFile, orders(2, 3, 4, 6)+"2,even,-1\nx,even,1\n")
			w.correct(mended())
			w.models[0].Checks = []impl.Check{{Kind: impl.Unique, Fields: []string{"id"}, OnFail: impl.Drop}}
		},
		operate: replayFirst, silver: []int64{2, 3, 4, 6}, unstaged: true,
	},
	{
		name: "a replay meets a further correction", prepare: readyToMend, operate: replayFirst,
		silver: []int64{1, 2, 3, 4, 13}, change: (*world).allowThousands, unstaged: true,
	},
	{
		name:    "an unload of a kept file that was replayed",
		prepare: func(w *world) { w.models[0].Source.AfterLoad = "keep"; partlyReplayed(w) },
		operate: func(w *world) outcome {
			o := unloadFirst(w)
			if o.err == nil {
				o = o.then(w.run())
			}
			return o
		},
		unstaged: true,
	},
	{
		name: "a reload to a new schema, with another model",
		prepare: func(w *world) {
			w.models = append(w.models, model("refunds"))
			w.deliver(inboxFile, orders(2, 3))
			w.expect(w.load(w.putOutside("refunds/a.csv", orders(13))), "loaded")
			w.correct(mended())
			unpartition(w.models[0])
			unpartition(w.models[1])
		},
		operate: (*world).reload, silver: []int64{2, 3, 13}, unstaged: true, repeats: true,
	},
}

// One command sleeps before each of its operations in turn while another is done. The table must end as if they had
// been done in one order or the other.
func TestDifferentMendsRace(t *testing.T) {
	start := newWorld(t)
	withPolicy(start, "replace")
	readyToMend(start)
	commands := map[string]func(*world) outcome{
		"replay": replayFirst, "unload": unloadFirst, "reload": (*world).reload,
		"replace": func(w *world) outcome { w.put(inboxFile, orders(8)); return w.run() },
	}
	for name, sleeper := range commands {
		for otherName, other := range commands {
			if name == otherName {
				continue
			}
			t.Run(name+" and "+otherName, func(t *testing.T) {
				t.Parallel()
				raceInTurn(t, start, sleeper, other)
			})
		}
	}
}

func raceInTurn(t *testing.T, start *world, sleeper, other func(*world) outcome) {
	fork := func() *world { w := start.fork(); w.t = t; return w }
	before, after := fork(), fork()
	counter := storetest.NewFaulty(before.store)
	sleeper(before.through(counter)).then(other(before))
	other(after).then(sleeper(after))
	ends := [][]int64{before.state().ids(), after.state().ids()}

	for n := 1; n <= counter.Count(); n++ {
		w := fork()
		var rival outcome
		wake := sync.OnceFunc(func() { rival = other(w) })
		slept := sleeper(w.through(storetest.NewFaulty(w.store).Before(func(op storetest.Op) error {
			if op.N >= n {
				wake()
			}
			return nil
		})))
		wake()
		for _, err := range []error{slept.err, rival.err} {
			if err != nil && !mistake.Is(err) {
				t.Fatalf("asleep at operation %d: %v", n, err)
			}
		}
		got := w.state()
		if len(got.Staging) > 0 || !slices.ContainsFunc(ends, func(end []int64) bool { return slices.Equal(end, got.ids()) }) {
			t.Fatalf("asleep at operation %d: silver has %v, want one of %v; staging has %q", n, got.ids(), ends, got.Staging)
		}
	}
}
