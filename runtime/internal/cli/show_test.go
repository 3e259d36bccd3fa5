package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestShowDisarmsWhatATerminalObeys(t *testing.T) {
	for text, want := range map[string]string{
		"Ærø 東京 'a' \\":       "Ærø 東京 'a' \\",
		"\x1b[2J\a":           `\x1b[2J\a`,
		"a\r\nb\tc\x7f":       `a\r\nb\tc\x7f`,
		"\u009b31m\u202egnp.": `\u009b31m\u202egnp.`,
		"\x9b\xff":            `\x9b\xff`,
	} {
		if got := show(text); got != want {
			t.Errorf("show(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestShowJSONKeepsTheMeaning(t *testing.T) {
	const text = "é\x1b\x7f\u009b\u202e"
	line, _ := json.Marshal(text)
	var back string
	if line = showJSON(line); json.Unmarshal(line, &back) != nil || back != text || strings.ContainsFunc(string(line), isCommand) {
		t.Errorf("got %q", line)
	}
}

func TestNumbers(t *testing.T) {
	got := strings.Join([]string{number(0), number(999), number(1000), number(4594817), byteSize(12), byteSize(999_600)}, " ")
	if want := "0 999 1,000 4,594,817 12 B 1 MB"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
