// Package gcpace keeps the memory of a long load as low as that of a short one.
//
// Go lets garbage pile up until it equals the live heap, on the view that a larger heap costs more to collect. A load's
// heap is mostly recycled buffers with no pointers, which cost nothing to collect; yet its trickle of garbage would in
// time double the process. So garbage gets that much room only if the heap is all pointers, or the garbage comes fast.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// leastRoom keeps collections rare while the heap is small. With half as much they took 3% of a load's time.
	leastRoom = 16 << 20
	// mostPerSecond keeps collections, of 2 or 3 ms each, to about 1% of two cores.
	mostPerSecond = 8
)

// Start paces the collector for the rest of the program, unless the user has set GOGC. Only a main function may call it.
func Start() {
	if os.Getenv("GOGC") == "" {
		pace(heap{})
	}
}

// heap is what a collection left.
type heap struct {
	at            time.Time
	live, scanned float64
	// discarded counts all garbage so far.
	discarded float64
}

// pace sets the collector's target, and runs again after the next collection.
func pace(before heap) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	value := func(i int) float64 { return float64(samples[i].Value.Uint64()) }
	now := heap{at: time.Now(), live: value(0), scanned: value(1), discarded: value(2) - value(0)}
	// Go's smallest heap is this many bytes at 100 percent, and scales with the percentage.
	const smallestHeap = 4 << 20
	debug.SetGCPercent(max(1, int(100*now.room(before)/max(now.live, smallestHeap))))
	runtime.AddCleanup(new(*byte), pace, now)
}

// room returns how much garbage may gather before the next collection.
func (h heap) room(before heap) float64 {
	perSecond := (h.discarded - before.discarded) / max(h.at.Sub(before.at), time.Millisecond).Seconds()
	return max(leastRoom, h.scanned, min(perSecond/mostPerSecond, h.live))
}
