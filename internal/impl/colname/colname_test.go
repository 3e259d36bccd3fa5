package colname

import "testing"

func TestFold(t *testing.T) {
	for name, want := range map[string]string{
		"# Timestamp": "timestamp", "Ship type": "shiptype", "ship_type": "shiptype", "Größe (m²)": "größem²",
		"Cafe\u0301": "café", "ΟΔΟΣ": "οδοσ", "οδος": "οδοσ", "%": "",
	} {
		if got := Fold(name); got != want {
			t.Errorf("Fold(%q) = %q, want %q", name, got, want)
		}
	}
}
