package kafka

import (
	"testing"

	"github.com/cupel-data/cupel/internal/compattest"
)

func TestListingOfTheStoredState(t *testing.T) {
	compattest.Check(t, "records/kafka.txt", compattest.JSONFields(map[string]any{"state": state{}}))
}
