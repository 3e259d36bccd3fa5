// Process is the process command with the example's models and jobs.
package main

import (
	"github.com/cupel-data/cupel/examples/jobs/generated/jobs"
	"github.com/cupel-data/cupel/runtime"
)

//go:generate go run ../../../cmd/modelgen --models ../models --out ../generated

func main() { runtime.Main(jobs.Registry()) }
