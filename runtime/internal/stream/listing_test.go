package stream

import (
	"testing"

	"github.com/cupel-data/cupel/internal/compattest"
)

func TestListingOfTheStoredState(t *testing.T) {
	compattest.Check(t, "records/stream.txt", compattest.JSONFields(map[string]any{"table-state": tableState{}}))
}
