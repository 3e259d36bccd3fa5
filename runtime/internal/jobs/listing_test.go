package jobs

import (
	"testing"

	"github.com/cupel-data/cupel/internal/compattest"
)

func TestListingOfTheStoredState(t *testing.T) {
	compattest.Check(t, "records/jobs.txt", compattest.JSONFields(map[string]any{"state": state{}}))
}
