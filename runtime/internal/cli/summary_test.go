package cli

import (
	"testing"

	"github.com/cupel-data/cupel/runtime/internal/metrics"
)

func TestOneMoreRuleIsNamed(t *testing.T) {
	m := metrics.Metrics{Rules: map[string]int64{"a": 1, "b": 2, "c": 3, "d": 4, "e": 5, "f": 6}}
	if got, want := commonestRules(m), "f (6), e (5), d (4), c (3), b (2), a (1)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	m.Rules["g"] = 7
	if got, want := commonestRules(m), "g (7), f (6), e (5), d (4), c (3), and 2 more"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
