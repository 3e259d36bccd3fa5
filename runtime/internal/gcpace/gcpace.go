// Package gcpace keeps the memory of a long load as low as that of a short one.
//
// Go lets garbage pile up until it equals the live heap, on the view that a larger heap costs more to collect. A load's
// heap is mostly recycled buffers with no pointers, which cost nothing to collect; yet its trickle of garbage would in
// time double the process. So garbage gets only as much room as the part of the heap that the collector must scan.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastRoom keeps collections rare while the heap is small. With half as much they took 3% of a load's time.
const leastRoom = 16 << 20

// Start paces the collector for the rest of the program, unless the user has set GOGC. Only a main function may call it.
func Start() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

// pace sets the collector's target, and runs again after the next collection.
func pace(struct{}) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}}
	metrics.Read(samples)
	debug.SetGCPercent(percent(samples[0].Value.Uint64(), samples[1].Value.Uint64()))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

// percent returns the room for garbage as a share of the live heap.
func percent(live, scanned uint64) int {
	// Go's smallest heap is this many bytes at 100 percent, and scales with the percentage.
	const smallestHeap = 4 << 20
	return int(max(100*max(leastRoom, scanned)/max(live, smallestHeap), 1))
}
