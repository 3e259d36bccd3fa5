package lake_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/cupel-data/cupel/runtime/internal/store/storetest"
)

// A path gets one file after another, while workers of both kinds start, stall and meet faults. Whichever deliveries
// were overwritten unread, the last must be in the table, and no delivery more than once.
func TestASeriesOfDeliveriesAmongManyWorkers(t *testing.T) {
	for _, policy := range []string{"replace", "append"} {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			for seed := range 20 * *rounds {
				random := rand.New(rand.NewPCG(uint64(seed), 1))
				w := newWorld(t)
				withPolicy(w, policy)
				w.models[0].Source.AfterLoad = []string{"archive", "keep", "delete"}[random.IntN(3)]
				var series []int
				synctest.Test(t, func(*testing.T) {
					turns := &scheduler{random: random}
					for range 4 {
						id := 10 * (1 + random.IntN(3))
						series = append(series, id)
						w.put(inboxFile, orders(id, id+1))
						for range 1 + random.IntN(2) {
							view := storetest.NewFaulty(w.store).Inject(1+random.IntN(100), faults[random.IntN(len(faults))])
							worker := w.through(view)
							worker.staged = random.IntN(3) == 0
							turns.start(view, func() { worker.load() })
							turns.take(random.IntN(70))
						}
					}
					turns.take(-1)
				})
				w.must(w.run().err)
				if end := w.state(); len(end.Staging) > 0 || !follows(policy, series, end.ids()) {
					t.Fatalf("seed %d: after deliveries %v, silver holds %v and staging %q", seed, series, end.ids(), end.Staging)
				}
				if left := w.keys("bronze/"); len(left) > 0 && w.models[0].Source.AfterLoad != "keep" {
					t.Fatalf("seed %d: the inbox holds %q", seed, left)
				}
			}
		})
	}
}

// follows reports whether ids are what the policy makes of the last of a series, after any choice of those before it.
func follows(policy string, series []int, ids []int64) bool {
	for chosen := 1 << (len(series) - 1); chosen < 1<<len(series); chosen++ {
		var want []int64
		previous := 0
		for i, id := range series {
			if chosen&(1<<i) == 0 || id == previous {
				continue
			}
			if previous = id; policy == "replace" {
				want = nil
			}
			want = append(want, int64(id), int64(id+1))
		}
		if slices.Sort(want); slices.Equal(want, ids) {
			return true
		}
	}
	return false
}
