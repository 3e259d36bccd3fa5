package merge

import (
	"testing"

	"github.com/cupel-data/cupel/internal/compattest"
)

func TestListingOfTheStoredState(t *testing.T) {
	compattest.Check(t, "records/merge.txt", compattest.JSONFields(map[string]any{"state": state{}}))
}
