// Package runtime loads files into a lake with the models that modelgen compiled. [Main] is the process command, and
// [Run] is its `run` as a function. [Read] and [Table] yield a model's generated structs, from any reader and from the
// model's table.
package runtime

import (
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/registry"
)

// Registry is a set of compiled models. The generated package's Registry function returns one.
type Registry registry.Registry

// NewRegistry returns a registry of the models. It is for generated code.
func NewRegistry(models ...*impl.Model) Registry { return Registry(registry.New(models...)) }

// Lookup returns the model of that name. It is for generated code.
func (r Registry) Lookup(name string) (*impl.Model, bool) { return registry.Registry(r).Lookup(name) }
