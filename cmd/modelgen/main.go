// Command modelgen compiles the models in models/ into the package generated/.
package main

import "github.com/cupel-data/cupel/gen"

func main() { gen.Main() }
