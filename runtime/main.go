package runtime

import (
	"os"

	"github.com/cupel-data/cupel/runtime/internal/cli"
)

// Main runs the process command with the program's arguments, and exits with its status.
func Main(models Registry) {
	os.Exit(cli.Main(models, os.Args[1:], os.Stdout, os.Stderr))
}
