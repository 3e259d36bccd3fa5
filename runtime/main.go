package runtime

import (
	"os"

	"github.com/cupel-data/cupel/runtime/internal/cli"
	"github.com/cupel-data/cupel/runtime/internal/gcpace"
	"github.com/cupel-data/cupel/runtime/internal/registry"
)

// Main runs the process command with the program's arguments, and exits with its status.
func Main(models Registry) {
	gcpace.Start()
	os.Exit(cli.Main(registry.Registry(models), os.Args[1:], os.Stdout, os.Stderr))
}
