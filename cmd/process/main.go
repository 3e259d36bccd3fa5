// Process loads files into a lake with this module's models.
package main

import (
	"github.com/cupel-data/cupel/generated"
	"github.com/cupel-data/cupel/runtime"
)

func main() { runtime.Main(generated.Registry()) }
