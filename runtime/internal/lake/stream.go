package lake

import (
	"slices"

	"github.com/cupel-data/cupel/runtime/impl"
)

// Range is the part of a stream that a run read. Each From is the first that it read, and each To the last.
type Range struct {
	Offsets  []OffsetRange `json:"offsets,omitempty"`
	Versions *VersionRange `json:"versions,omitempty"`
}

// OffsetRange is the part of one partition of a topic.
type OffsetRange struct {
	Partition int32 `json:"partition"`
	From      int64 `json:"from"`
	To        int64 `json:"to"`
}

// VersionRange is the part of a Delta table's log.
type VersionRange struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// Streams returns the models with a stream that are this command's to read.
func (l *Lake) Streams() []*impl.Model {
	return slices.DeleteFunc(l.config.Models.Selected(), func(m *impl.Model) bool {
		return m.Stream == nil || !l.config.Shard.owns(m.Name, 0)
	})
}

// ForgetSchemas is for a command that lasts, since another may meanwhile have reloaded a table in a new schema.
func (l *Lake) ForgetSchemas() { l.covered.Clear() }
