package gcpace

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

// awaitRoom collects until the room for garbage is within bounds, since the pace is set a moment after each collection.
func awaitRoom(t *testing.T, least, most uint64) {
	t.Helper()
	samples := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var room uint64
	for range 200 {
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
		metrics.Read(samples)
		if room = samples[0].Value.Uint64() - samples[1].Value.Uint64(); least <= room && room <= most {
			return
		}
	}
	t.Fatalf("garbage has %d bytes of room, want %d to %d", room, least, most)
}

func TestRoomFollowsPointersAndNotBuffers(t *testing.T) {
	t.Setenv("GOGC", "")
	Start()

	buffer := make([]byte, 128<<20)
	awaitRoom(t, 14<<20, 18<<20)

	pointers := make([]*byte, 8<<20)
	awaitRoom(t, 28<<20, 68<<20)
	runtime.KeepAlive(buffer)
	runtime.KeepAlive(pointers)
}

func TestFastGarbageGetsAtMostGosOwnRoom(t *testing.T) {
	const mib = 1 << 20
	before := heap{at: time.Unix(100, 0), discarded: 5 * mib}
	for perSecond, want := range map[float64]float64{10: 16, 400: 50, 4000: 100} {
		now := heap{at: time.Unix(102, 0), live: 100 * mib, scanned: mib, discarded: (5 + 2*perSecond) * mib}
		if got := now.room(before) / mib; got != want {
			t.Errorf("%v MiB a second get %v MiB, want %v", perSecond, got, want)
		}
	}
}
