package display

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestShowDisarmsWhatATerminalObeys(t *testing.T) {
	for text, want := range map[string]string{
		"Ærø 東京 'a' \\":       "Ærø 東京 'a' \\",
		"\x1b[2J\a":           `\x1b[2J\a`,
		"a\r\nb\tc\x7f":       `a\r\nb\tc\x7f`,
		"\u009b31m\u202egnp.": `\u009b31m\u202egnp.`,
		"\x9b\xff":            `\x9b\xff`,
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestShowJSONKeepsTheMeaning(t *testing.T) {
	const text = "é\x1b\x7f\u009b\u202e"
	line, _ := json.Marshal(text)
	var back string
	if line = JSON(line); json.Unmarshal(line, &back) != nil || back != text || strings.ContainsFunc(string(line), isCommand) {
		t.Errorf("got %q", line)
	}
}

func TestNumbers(t *testing.T) {
	got := strings.Join([]string{Bytes(12), Bytes(999_600)}, " ")
	if want := "12 B 1 MB"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSharesAndTimes(t *testing.T) {
	got := strings.Join([]string{
		Percent(0, 0), Percent(1, 1e6), Percent(1, 400), Percent(1, 3), Percent(1, 2), Percent(99_999, 1e5), Percent(7, 7),
		Compact(999), Compact(4594817), Duration(-time.Second), Duration(59600 * time.Millisecond), Duration(50 * time.Hour),
	}, " ")
	if want := "0% <0.01% 0.25% 33.3% 50% >99.9% 100% 999 4.59M 0s 1m00s 2d02h"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTableAlignsWhatIsSeen(t *testing.T) {
	table := Table{Right: []int{1}}
	table.Add("NAME", "N", "NOTE")
	table.Add("東京", "1,000", "")
	table.Add(Palette(true).Bad("e\u0301"), "2", "x")
	want := "  NAME      N  NOTE\n  東京  1,000\n  \x1b[31me\u0301\x1b[0m         2  x\n"
	if got := table.String("  "); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
