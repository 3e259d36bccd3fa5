// Package registry holds a program's compiled models, and says which one a file belongs to.
package registry

import (
	"cmp"
	"slices"

	"github.com/cupel-data/cupel/runtime/impl"
)

// Registry is a set of models. The public runtime.Registry converts to it.
type Registry struct {
	models []*impl.Model // in name order
}

// New returns a registry of the models.
func New(models ...*impl.Model) Registry {
	byName := func(a, b *impl.Model) int { return cmp.Compare(a.Name, b.Name) }
	return Registry{models: slices.SortedStableFunc(slices.Values(models), byName)}
}

// Lookup returns the model of that name.
func (r Registry) Lookup(name string) (*impl.Model, bool) {
	i := slices.IndexFunc(r.models, func(m *impl.Model) bool { return m.Name == name })
	if i < 0 {
		return nil, false
	}
	return r.models[i], true
}

// Models returns the registry's models in name order.
func Models(r Registry) []*impl.Model { return slices.Clone(r.models) }
