package deltawrite_test

import (
	"testing"
	"time"

	"github.com/cupel-data/cupel/runtime/impl"
	. "github.com/cupel-data/cupel/runtime/internal/lake/worldtest"
)

const changesHeader = "id,site,region,amount,tags,op,seq,step\n"

func readyToMerge(scdType int) func(*World) {
	return func(w *World) {
		m := AsDelta(Model("changes"), "merge")
		m.Silver.Merge = new(*m.Silver.Merge)
		m.Silver.Merge.SCDType, w.Models = scdType, []*impl.Model{m}
		w.Deliver("bronze/changes/a.csv", changesHeader+"1,,north,1,,,1,\n2,,north,1,,,1,\n3,,,,,delete,5,\n")
		w.Deliver("bronze/changes/b.csv", changesHeader+"4,,north,1,,,1,\n")
		w.Put("bronze/changes/c.csv", changesHeader+"1,,south,2,,,2,\n2,,,,,delete,2,\n3,,north,1,,,4,\n")
	}
}

var deltaScenarios = []Scenario{
	{
		Name:    "a Delta table's first append meets a second, and a vacuum",
		Prepare: func(w *World) { Forgetful(AsDelta(w.Models[0], "")); w.Put(InboxFile, Orders(2)) },
		Silver:  []int64{2}, Unstaged: true,
		Change: func(w *World) {
			w.Must(w.Run(w.PutOutside("orders/b.csv", Orders(4))).Err)
			w.Must(w.Run(w.PutOutside("orders/c.csv", Orders(6))).Err)
			TidyUp(w)
		},
	},
	{
		Name: "two Delta overwrites are in the order of their files",
		Prepare: func(w *World) {
			AsDelta(w.Models[0], "overwrite")
			w.Put("bronze/orders/z.csv", Orders(2))
			time.Sleep(time.Millisecond)
			w.Put(InboxFile, Orders(4))
		},
		Silver: []int64{4},
	},
	{
		Name: "Delta partitions are replaced",
		Prepare: func(w *World) {
			AsDelta(w.Models[0], "replace_partitions")
			w.Deliver(InboxFile, Orders(1, 2))
			w.Put(InboxFile, Orders(4))
		},
		Silver: []int64{1, 4}, Unstaged: true,
	},
	{Name: "a Delta merge of type 1", Prepare: readyToMerge(1), Silver: []int64{1, 4}, Unstaged: true},
	{
		Name:    "a Delta merge of type 2 meets optimize and vacuum",
		Prepare: readyToMerge(2), Silver: []int64{1, 1, 2, 3, 4}, Change: TidyUp, Unstaged: true,
	},
}

func TestACommitSurvivesEveryFaultAndRace(t *testing.T) { Disturb(t, deltaScenarios) }
