//go:build tools

package cupel

// The generator is pinned by go.mod like any other import, so everyone generates the same code.
import _ "github.com/cupel-data/cupel/gen"
