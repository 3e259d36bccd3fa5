package scalar

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

var leadingMinus = regexp.MustCompile("^\u2212")

// FuzzScalars holds numbers to math/big, RFC 3339 to package time, and a time read by the shape of another to the same
// time read afresh.
func FuzzScalars(f *testing.F) {
	for _, l := range layouts {
		f.Add(time.Unix(1e9, 5e8).UTC().Format(l.layout), []byte{3, 9, 12, 4}, l.pattern, uint8(1))
	}
	for i, text := range []string{"-1.50e3", "1,234.5", "1 234,5", "9223372036854775807", "4/5/24 1:05 PM", "15JAN24"} {
		f.Add(text, []byte{0, 2}, []string{"", "epoch_s"}[i%2], uint8(37*i))
	}
	f.Fuzz(func(t *testing.T, text string, changes []byte, patterns string, choice uint8) {
		checkNumber(t, leadingMinus.ReplaceAllString(text, "-"), text, Locale{}, MaxPrecision, int(choice)%MaxPrecision)
		cells := strings.ReplaceAll(text, "*", "")
		_, _ = settle(Hints{Delimiter: ";"}, []string{"int: " + cells, "date: " + cells})
		if LooksLikeNumber(text) {
			_, _ = ParseFloat(text, 64, european)
		}

		options := formats(strings.FieldsFunc(patterns, func(r rune) bool { return r == '|' })...)
		options.Timezone = []string{"", "America/New_York"}[choice>>7]
		p, err := NewTimeParser(TimeKind(choice/3%3), options)
		if err != nil {
			return
		}
		notation := inOrder(DateOrder(choice % 3))
		got, fault := p.Parse(text, notation)
		want, err := time.Parse(time.RFC3339Nano, text)
		if err == nil && fault == OK && patterns == "" && got != want.UnixMicro() {
			t.Fatalf("%q: got %v, want %v", text, time.UnixMicro(got).UTC(), want)
		}
		changed := []byte(text)
		for ; len(changes) > 1 && text != ""; changes = changes[2:] {
			changed[int(changes[0])%len(changed)] = '0' + changes[1]%10
			checkShapes(t, p, string(changed), notation)
		}
	})
}
