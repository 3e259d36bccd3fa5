// Package cli is the process command: its flags, its output and its exit status.
package cli

import (
	"fmt"
	"io"

	"github.com/cupel-data/cupel/runtime/internal/registry"
)

// Main runs one command and returns its exit status.
func Main(_ registry.Registry, _ []string, _, stderr io.Writer) int {
	fmt.Fprintln(stderr, "process: no such command")
	return 2
}
