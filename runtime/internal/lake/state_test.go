package lake_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/zeebo/xxh3"

	"github.com/cupel-data/cupel/runtime/internal/lake/catalog"
)

// state is all that a user can see of a lake, less run ids and times. Parquet is read by an independent library.
type state struct {
	// Silver holds the ids of each partition, in the order of its files' names.
	Silver map[string][]int64
	// Errors, Sources and Manifests have a sorted line for each rejected record, source file and manifest.
	Errors, Sources, Manifests []string
	Staging                    []string
}

var runID = regexp.MustCompile(`[0-9a-f]{20}`)

func (w *world) keys(dir string) []string {
	w.t.Helper()
	var keys []string
	for object, err := range w.store.List(context.Background(), dir) {
		w.must(err)
		keys = append(keys, object.Key)
	}
	return keys
}

func (w *world) get(key string) []byte {
	w.t.Helper()
	data, err := w.store.Get(context.Background(), key)
	w.must(err)
	return data
}

type silverRow struct {
	ID int64 `parquet:"id"`
}

type errorRow struct {
	Row int64  `parquet:"row"`
	Raw string `parquet:"raw"`
}

// decoded remembers files by their bytes, since the same few are read thousands of times.
var decoded sync.Map

func readRows[Row any](w *world, key string) []Row {
	w.t.Helper()
	data := w.get(key)
	hash := xxh3.Hash128(data)
	if rows, ok := decoded.Load(hash); ok {
		return rows.([]Row)
	}
	rows, err := parquet.Read[Row](bytes.NewReader(data), int64(len(data)))
	if err != nil {
		w.t.Fatalf("%s: %v", key, err)
	}
	decoded.Store(hash, rows)
	return rows
}

func (w *world) state() state {
	w.t.Helper()
	s := state{Silver: map[string][]int64{}}
	runs := map[string]string{} // the run whose files a partition has, or "" for several
	keys := w.keys("")
	removed := w.removedFromDelta(keys)
	for _, key := range keys {
		anonymous := runID.ReplaceAllString(key, "RUN")
		switch top, _, _ := strings.Cut(key, "/"); {
		case top == "receipts" || removed(key):
		case top == "chunked_bronze":
			s.Staging = append(s.Staging, key)
		case top == "silver":
			dir, id := path.Dir(key), runID.FindString(key)
			for _, row := range readRows[silverRow](w, key) {
				s.Silver[dir] = append(s.Silver[dir], row.ID)
			}
			if other, ok := runs[dir]; ok && other != id {
				id = ""
			}
			runs[dir] = id
		case strings.Contains(anonymous, "/RUN/errors/"):
			for _, row := range readRows[errorRow](w, key) {
				s.Errors = append(s.Errors, fmt.Sprintf("%d: %s", row.Row, row.Raw))
			}
		case strings.HasSuffix(anonymous, "/RUN/metadata.json"):
			var m catalog.Manifest
			w.must(json.Unmarshal(w.get(key), &m))
			n := m.Metrics
			s.Manifests = append(s.Manifests, fmt.Sprint(m.InputRawFile, " ", m.Status, " ", n.Read, n.Loaded, n.Rejected, n.Rules))
			for _, file := range m.ErrorFiles {
				w.get(file)
			}
		default:
			s.Sources = append(s.Sources, fmt.Sprintf("%s %x", anonymous, xxh3.Hash(w.get(key))))
		}
	}
	for dir, id := range runs {
		if id == "" { // there is no order between runs
			slices.Sort(s.Silver[dir])
		}
	}
	slices.Sort(s.Errors)
	slices.Sort(s.Sources)
	slices.Sort(s.Manifests)
	return s
}

func (s state) equal(other state) bool {
	return maps.EqualFunc(s.Silver, other.Silver, slices.Equal) && slices.Equal(s.Errors, other.Errors) &&
		slices.Equal(s.Sources, other.Sources) && slices.Equal(s.Manifests, other.Manifests) &&
		slices.Equal(s.Staging, other.Staging)
}

// ids lists every id in silver, in order.
func (s state) ids() []int64 {
	var ids []int64
	for _, partition := range s.Silver {
		ids = append(ids, partition...)
	}
	slices.Sort(ids)
	return ids
}

// places lists where the source files lie.
func (s state) places() []string {
	var places []string
	for _, source := range s.Sources {
		places = append(places, source[:strings.LastIndex(source, " ")])
	}
	return places
}

// expectSilver checks the ids in silver, and that nothing is left in staging.
func (w *world) expectSilver(ids ...int64) state {
	w.t.Helper()
	s := w.state()
	if got := s.ids(); !slices.Equal(ids, got) {
		w.t.Fatalf("silver (-want +got):\n%s", cmp.Diff(ids, got))
	}
	if len(s.Staging) > 0 {
		w.t.Fatalf("staging still holds %q", s.Staging)
	}
	return s
}

func (w *world) expectPlaces(places ...string) {
	w.t.Helper()
	if diff := cmp.Diff(places, w.state().places()); diff != "" {
		w.t.Fatalf("source files (-want +got):\n%s", diff)
	}
}
