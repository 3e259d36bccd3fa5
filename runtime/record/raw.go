// Package record holds the types that generated structs are made of, the raw record that they are read from, and the
// error that says why one was refused.
package record

import (
	"maps"
	"slices"
)

// RawRecord is one record as it was delivered, before a model has read it. It refers to the arguments of its
// constructor, which must not change while it is in use.
type RawRecord struct {
	header, values []string
	object         []byte
	isJSON         bool

	path     string
	captures map[string]string
}

// FromRow returns a row of delimited text: values, named by header. An empty value is null.
func FromRow(header, values []string) RawRecord { return RawRecord{header: header, values: values} }

// FromMap returns the row that has a column for each of the map's keys.
func FromMap(columns map[string]string) RawRecord {
	header := slices.Sorted(maps.Keys(columns))
	values := make([]string, len(header))
	for i, name := range header {
		values[i] = columns[name]
	}
	return FromRow(header, values)
}

// FromJSON returns the record that one JSON object spells.
func FromJSON(object []byte) RawRecord { return RawRecord{object: object, isJSON: true} }

// WithOrigin returns r as a record of the file at path, for models whose SQL reads _metadata or _path. The captures
// are the values of _path.
func (r RawRecord) WithOrigin(path string, captures map[string]string) RawRecord {
	r.path, r.captures = path, captures
	return r
}

// Row returns the columns of a record made by FromRow or FromMap.
func (r RawRecord) Row() (header, values []string) { return r.header, r.values }

// JSON returns the text of a record made by FromJSON, and reports whether r is one.
func (r RawRecord) JSON() (object []byte, ok bool) { return r.object, r.isJSON }

// Origin returns what WithOrigin was given.
func (r RawRecord) Origin() (path string, captures map[string]string) { return r.path, r.captures }
