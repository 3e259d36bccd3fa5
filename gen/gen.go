// Package gen is the model compiler: it turns the YAML in a models directory into a Go package for package runtime.
//
// A module that has models pins the compiler with a command of its own, and runs that from go generate:
//
//	func main() { gen.Main() }
package gen

import (
	"os"

	"github.com/cupel-data/cupel/gen/internal/cli"
)

// Main runs modelgen with the process's arguments, and exits: with 0 when done, 2 for wrong usage or a mistake in a
// model, and 1 for any other failure.
func Main() { os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr)) }
