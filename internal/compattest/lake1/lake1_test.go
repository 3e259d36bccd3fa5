package lake1

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cupel-data/cupel/internal/compattest/lake1/generated"
	"github.com/cupel-data/cupel/internal/compattest/lake1/generated/jobs"
	strict "github.com/cupel-data/cupel/internal/compattest/lake1/strict/generated"
	"github.com/cupel-data/cupel/internal/compattest/storedtest"
	"github.com/cupel-data/cupel/internal/testenv"
	"github.com/cupel-data/cupel/runtime"
)

const stored = "testdata/lake"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"process": func() { runtime.Main(jobs.Registry()) },
		"strict":  func() { runtime.Main(strict.Registry()) },
		"structs": printCustomers,
	})
}

func printCustomers() {
	var lines []string
	for c, err := range runtime.Table[generated.Customers](context.Background(), "lake") {
		if err != nil {
			log.Fatal(err)
		}
		lines = append(lines, fmt.Sprintln(c.ID, c.Name, c.Country))
	}
	slices.Sort(lines)
	fmt.Print(strings.Join(lines, ""))
}

func TestTheStoredLakeGoesOn(t *testing.T) { storedtest.Continue(t, stored, "testdata/continue.txtar") }

func TestAnUnloadHoldsInACopy(t *testing.T) { storedtest.Continue(t, stored, "testdata/unload.txtar") }

func TestANewerFormatIsRefused(t *testing.T) { storedtest.Continue(t, stored, "testdata/newer.txtar") }

// Without -store this keeps the script in working order, and judges the records that today's code writes.
func TestWriting(t *testing.T) {
	testenv.Program(t, "duckdb")
	storedtest.Write(t, stored, "testdata/write.txtar")
}
