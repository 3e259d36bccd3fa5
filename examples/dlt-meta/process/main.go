// Process loads the tables of the imported project.
package main

import (
	"github.com/cupel-data/cupel/examples/dlt-meta/generated"
	"github.com/cupel-data/cupel/runtime"
)

func main() { runtime.Main(generated.Registry()) }
