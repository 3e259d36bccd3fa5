package lake_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/mistake"
	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

var rounds = flag.Int("rounds", 2, "how many interleavings TestTwoWorkersRace tries for each fault")

var faults = []storetest.Fault{storetest.Fail, storetest.LoseReply, storetest.Crash, storetest.DiskFull}

// trial is a scenario that is ready to be disturbed.
type trial struct {
	scenario
	start *world
	// ops is the number of store operations in an undisturbed run.
	ops int
	// ends are the states in which the scenario may end.
	ends []state
}

func eachScenario(t *testing.T, test func(t *testing.T, tr *trial)) {
	for _, s := range slices.Concat(scenarios, mendScenarios, deltaScenarios) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			if s.unstaged {
				test(t, newTrial(s, newWorld(t)))
				return
			}
			bothWays(t, func(t *testing.T, w *world) { test(t, newTrial(s, w)) })
		})
	}
}

func newTrial(s scenario, start *world) *trial {
	if s.operate == nil {
		s.operate = func(w *world) outcome { return w.load() }
	}
	s.prepare(start)
	tr := &trial{scenario: s, start: start}

	clean := start.fork()
	counter := storetest.NewFaulty(clean.store)
	clean.must(s.operate(clean.through(counter)).err)
	tr.ops, tr.ends = counter.Count(), []state{clean.expectSilver(s.silver...)}
	if s.change != nil {
		tr.ends = nil
		for _, w := range []*world{start.fork(), clean} {
			s.change(w)
			w.must(s.operate(w).err)
			tr.ends = append(tr.ends, w.state())
		}
	}
	for again := 0; s.repeats && again < 2; again++ { // by a rival, and to recover
		clean.must(s.operate(clean).err)
		tr.ends = append(tr.ends, clean.state())
	}
	if s.mayBeUnrouted {
		end, first := tr.ends[1], start.state().Sources[0]
		end.Sources = slices.DeleteFunc(slices.Clone(end.Sources), func(source string) bool {
			return strings.HasSuffix(source, first[strings.LastIndex(first, " "):])
		})
		tr.ends = append(tr.ends, end)
	}
	return tr
}

// recover does the operation again, undisturbed, and checks where it ends.
func (tr *trial) recover(w *world, history string, views ...*storetest.Faulty) {
	w.t.Helper()
	o := tr.operate(w)
	// A staged run that was overtaken is closed by the last stage, and its file waits for the first.
	if w.staged && slices.ContainsFunc(o.results, func(r lake.Result) bool { return r.Left != nil }) {
		o = o.then(tr.operate(w))
	}
	got := w.state()
	if o.err == nil && slices.ContainsFunc(tr.ends, got.equal) {
		return
	}
	for i, view := range views {
		w.t.Logf("worker %d:\n%s", i, strings.ReplaceAll(fmt.Sprint(view.Ops()), " #", "\n#"))
	}
	for _, end := range tr.ends {
		w.t.Logf("-allowed +got:\n%s", cmp.Diff(end, got))
	}
	w.t.Fatalf("%s: the lake did not recover (error: %v)", history, o.err)
}

// checkBlame fails the test if an outage was passed off as anything else.
func checkBlame(w *world, o outcome, history string) {
	w.t.Helper()
	if mistake.Is(o.err) {
		w.t.Fatalf("%s: %v", history, o.err)
	}
}

func TestEveryOperationFailsInTurn(t *testing.T) {
	eachScenario(t, func(_ *testing.T, tr *trial) {
		for n := 1; n <= tr.ops; n++ {
			for _, fault := range faults {
				if tr.change != nil && fault != storetest.Crash {
					continue // each leaves a state that some crash leaves too
				}
				w := tr.start.fork()
				view := storetest.NewFaulty(w.store).Inject(n, fault)
				history := fmt.Sprintf("%s at operation %d", fault, n)
				checkBlame(w, tr.operate(w.through(view)), history)
				if tr.change != nil {
					tr.change(w)
				}
				tr.recover(w, history, view)
			}
		}
	})
}

// A worker sleeps before each of its operations in turn, while the change is made and a rival does everything.
func TestAWorkerSleepsAtEveryOperation(t *testing.T) {
	eachScenario(t, func(t *testing.T, tr *trial) {
		for n := 1; n <= tr.ops; n++ {
			w := tr.start.fork()
			var rival outcome
			wake := sync.OnceFunc(func() {
				if tr.change != nil {
					tr.change(w)
				}
				rival = tr.operate(w)
			})
			view := storetest.NewFaulty(w.store).Before(func(op storetest.Op) error {
				if op.N >= n {
					wake()
				}
				return nil
			})
			sleeper := tr.operate(w.through(view))
			wake()
			history := fmt.Sprintf("asleep at operation %d", n)
			if err := sleeper.then(rival).err; err != nil {
				t.Fatalf("%s: %v", history, err)
			}
			if staging := w.state().Staging; len(staging) > 0 && !w.staged {
				t.Fatalf("%s: the workers left %q", history, staging)
			}
			tr.recover(w, history, view)
		}
	})
}

// Two workers race in a seeded order, while one of them meets a fault at each of its operations in turn.
func TestTwoWorkersRace(t *testing.T) {
	eachScenario(t, func(t *testing.T, tr *trial) {
		for seed := range tr.ops * *rounds {
			w, n := tr.start.fork(), 1+seed%tr.ops
			random := rand.New(rand.NewPCG(uint64(seed), uint64(tr.ops)))
			fault := faults[random.IntN(len(faults))]
			views := []*storetest.Faulty{storetest.NewFaulty(w.store).Inject(n, fault), storetest.NewFaulty(w.store)}
			history := fmt.Sprintf("race %d, with %s at operation %d", seed, fault, n)
			var outcomes [2]outcome
			first := w.through(views[0])
			synctest.Test(t, func(*testing.T) {
				turns := &scheduler{random: random}
				turns.start(views[0], func() { outcomes[0] = tr.operate(first) })
				if tr.change != nil {
					turns.take(random.IntN(tr.ops))
					tr.change(w)
				}
				turns.start(views[1], func() { outcomes[1] = tr.operate(w.through(views[1])) })
				turns.take(-1)
			})
			checkBlame(w, outcomes[0], history)
			if outcomes[1].err != nil {
				t.Fatalf("%s: the healthy worker failed: %v", history, outcomes[1].err)
			}
			tr.recover(w, history, views...)
		}
	})
}

// scheduler lets one store operation go at a time. It must be used in a synctest bubble.
type scheduler struct {
	random  *rand.Rand
	mu      sync.Mutex
	workers int
	waiting []turn
}

type turn struct {
	worker int
	name   string
	leave  chan struct{}
}

func (s *scheduler) start(view *storetest.Faulty, work func()) {
	worker := s.workers
	s.workers++
	view.Before(func(op storetest.Op) error {
		// These are called under locks, which a bubble cannot see through, and no other worker sees what they do.
		if op.Name == "Write" || op.Name == "Writer.Write" || strings.HasPrefix(op.Name, "Reader.") {
			return nil
		}
		mine := turn{worker, op.Name + op.Key[max(0, len(op.Key)-30):], make(chan struct{})}
		s.mu.Lock()
		s.waiting = append(s.waiting, mine)
		s.mu.Unlock()
		<-mine.leave
		return nil
	})
	go work()
}

// take lets so many operations go or, if that is negative, all. Workers go in bursts, so that one gets well ahead of
// the other as often as they are neck and neck.
func (s *scheduler) take(operations int) {
	favourite, odds := 0, 1+s.random.IntN(12)
	for ; operations != 0; operations-- {
		synctest.Wait()
		if len(s.waiting) == 0 {
			return
		}
		if s.random.IntN(odds) == 0 {
			favourite = s.random.IntN(s.workers)
		}
		slices.SortFunc(s.waiting, func(a, b turn) int { return strings.Compare(a.name, b.name) })
		s.random.Shuffle(len(s.waiting), func(i, j int) { s.waiting[i], s.waiting[j] = s.waiting[j], s.waiting[i] })
		i := max(0, slices.IndexFunc(s.waiting, func(t turn) bool { return t.worker == favourite }))
		next := s.waiting[i]
		s.waiting = slices.Delete(s.waiting, i, i+1)
		close(next.leave)
	}
	synctest.Wait()
}
