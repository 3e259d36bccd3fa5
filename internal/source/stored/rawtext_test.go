package stored

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"unicode/utf8"
)

func TestRawTextIsValidAndLosesNothing(t *testing.T) {
	parts := []string{"a", "é", "\xe9", "\xff", "\xf4", "\x8f", "\xbb", "\uFFFD", "\U0010FEE9", "\U0010FFFF", "\xe2\x82"}
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		var raw []byte
		for range r.IntN(6) {
			raw = append(raw, parts[r.IntN(len(parts))]...)
		}
		text := AppendRawText(nil, raw)
		if back := AppendRawBytes(nil, text); !utf8.Valid(text) || !bytes.Equal(back, raw) {
			t.Fatalf("%q is kept as %q and comes back as %q", raw, text, back)
		}
	}
	if got := AppendRawText(nil, []byte("Køge")); string(got) != "Køge" {
		t.Errorf("valid text became %q", got)
	}
}
