package sqlfn

import "github.com/cupel-data/cupel/runtime/impl/column"

// Concat joins strings.
func Concat(a *column.Arena, parts ...string) string {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	b := a.Room(size)
	for _, part := range parts {
		b = append(b, part...)
	}
	return a.Keep(b)
}
