package s3

import (
	"testing"
	"time"
)

// Versions go into run ids, and so must be spelled as they were by every release.
func TestAVersionKeepsItsSpelling(t *testing.T) {
	object := describe("a", new(int64(4)), new(`"9b2cf535-2"`), new(time.Unix(1_700_000_000, 250_000_000)))
	if want := "9b2cf535-2@1700000000"; object.Version != want {
		t.Errorf("the version is %s, want %s", object.Version, want)
	}
}
