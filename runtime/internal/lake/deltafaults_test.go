package lake_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/lake/upkeep"
)

// removedFromDelta returns the test for a key in a Delta table's folder that the table does not have. It replays each
// log from the start, without Cupel's reader, and fails the test if a run has two commits or a file is missing.
func (w *world) removedFromDelta(keys []string) func(key string) bool {
	w.t.Helper()
	tables, live, committed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, key := range keys {
		dir, name, inLog := strings.Cut(key, "_delta_log/")
		if !inLog || !strings.HasSuffix(name, ".json") {
			continue
		}
		tables[dir] = true
		for line := range bytes.Lines(w.get(key)) {
			var action struct {
				Add, Remove *struct{ Path string }
				Txn         *struct{ AppID string }
			}
			w.must(json.Unmarshal(line, &action))
			for isAdd, file := range map[bool]*struct{ Path string }{true: action.Add, false: action.Remove} {
				if file == nil {
					continue
				}
				path, _ := url.PathUnescape(file.Path)
				if live[dir+path] == isAdd {
					w.t.Fatalf("%s adds %s again, or removes what is not there", key, path)
				}
				live[dir+path] = isAdd
			}
			if action.Txn != nil && runID.MatchString(action.Txn.AppID) {
				if committed[dir+action.Txn.AppID] {
					w.t.Fatalf("%s commits %s again", key, action.Txn.AppID)
				}
				committed[dir+action.Txn.AppID] = true
			}
		}
	}
	for key, isLive := range live {
		if isLive {
			w.get(key)
		}
	}
	return func(key string) bool {
		parts := strings.SplitAfterN(key, "/", 3)
		return len(parts) == 3 && tables[parts[0]+parts[1]] && !live[key]
	}
}

func asDelta(m *impl.Model, mode string) *impl.Model {
	m.Silver.Format, m.Silver.Mode = "delta", mode
	return m
}

// forgetful gives a table a checkpoint after each commit, so that a run's txn is forgotten as soon as may be.
func forgetful(m *impl.Model) {
	m.Silver.Properties = map[string]string{"delta.checkpointInterval": "1"}
}

func (w *world) optimize() outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error {
		_, err := upkeep.Optimize(ctx, l, w.models[0].Silver.Table, 1<<20, false)
		return err
	})
}

// vacuum keeps nothing.
func (w *world) vacuum() outcome {
	return w.command(func(ctx context.Context, l *lake.Lake) error {
		_, err := upkeep.Vacuum(ctx, l, w.models[0].Silver.Table, upkeep.Retention{For: new(time.Duration), Force: true}, false)
		return err
	})
}

func tidyUp(w *world) { w.must(w.optimize().then(w.vacuum()).err) }

const changesHeader = "id,site,region,amount,tags,op,seq,step\n"

func readyToMerge(scdType int) func(*world) {
	return func(w *world) {
		m := asDelta(model("changes"), "merge")
		m.Silver.Merge = new(*m.Silver.Merge)
		m.Silver.Merge.SCDType, w.models = scdType, []*impl.Model{m}
		w.deliver("bronze/changes/a.csv", changesHeader+"1,,north,1,,,1,\n2,,north,1,,,1,\n3,,,,,delete,5,\n")
		w.deliver("bronze/changes/b.csv", changesHeader+"4,,north,1,,,1,\n")
		w.put("bronze/changes/c.csv", changesHeader+"1,,south,2,,,2,\n2,,,,,delete,2,\n3,,north,1,,,4,\n")
	}
}

func twoDeliveries(w *world) {
	asDelta(w.models[0], "")
	w.subject = w.deliver(inboxFile, orders(2, 4))
	w.deliver("bronze/orders/b.csv", orders(6))
}

// deltaScenarios go through the faults and races of faults_test.go, with the rest.
var deltaScenarios = []scenario{
	{
		name:    "a Delta table's first append meets a second, and a vacuum",
		prepare: func(w *world) { forgetful(asDelta(w.models[0], "")); w.put(inboxFile, orders(2)) },
		silver:  []int64{2}, unstaged: true,
		change: func(w *world) {
			w.must(w.run(w.putOutside("orders/b.csv", orders(4))).err)
			w.must(w.run(w.putOutside("orders/c.csv", orders(6))).err)
			tidyUp(w)
		},
	},
	{
		name: "two Delta overwrites are in the order of their files",
		prepare: func(w *world) {
			asDelta(w.models[0], "overwrite")
			w.put("bronze/orders/z.csv", orders(2))
			time.Sleep(time.Millisecond)
			w.put(inboxFile, orders(4))
		},
		silver: []int64{4},
	},
	{
		name: "Delta partitions are replaced",
		prepare: func(w *world) {
			asDelta(w.models[0], "replace_partitions")
			w.deliver(inboxFile, orders(1, 2))
			w.put(inboxFile, orders(4))
		},
		silver: []int64{1, 4}, unstaged: true,
	},
	{name: "a Delta merge of type 1", prepare: readyToMerge(1), silver: []int64{1, 4}, unstaged: true},
	{
		name:    "a Delta merge of type 2 meets optimize and vacuum",
		prepare: readyToMerge(2), silver: []int64{1, 1, 2, 3, 4}, change: tidyUp, unstaged: true,
	},
	{
		name:    "a Delta unload after optimize",
		prepare: func(w *world) { twoDeliveries(w); tidyUp(w) },
		operate: unloadFirst, silver: []int64{6}, unstaged: true,
	},
	{
		name:    "Delta optimize and vacuum meet an unload and a vacuum",
		prepare: func(w *world) { twoDeliveries(w); w.deliver("bronze/orders/c.csv", orders(8)) },
		operate: func(w *world) outcome { return w.optimize().then(w.vacuum()) },
		silver:  []int64{2, 4, 6, 8}, unstaged: true,
		change: func(w *world) { w.must(unloadFirst(w).then(w.vacuum()).err) },
	},
	{
		name: "Delta optimize meets a vacuum", prepare: twoDeliveries, operate: (*world).optimize,
		silver: []int64{2, 4, 6}, unstaged: true, change: func(w *world) { w.must(w.vacuum().err) },
	},
	{
		name: "a Delta reload to other partitions",
		prepare: func(w *world) {
			asDelta(w.models[0], "")
			w.deliver(inboxFile, orders(2))
			w.deliver("bronze/orders/b.csv", orders(4))
			unpartition(w.models[0])
		},
		operate: (*world).reload, silver: []int64{2, 4}, unstaged: true, repeats: true,
	},
}
