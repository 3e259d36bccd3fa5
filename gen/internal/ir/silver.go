package ir

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cupel-data/cupel/gen/internal/spec"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

func (r *resolver) silver() {
	s, silver := r.spec.Silver, &r.model.Silver
	silver.Compression = cmp.Or(s.Compression.Value, "snappy")
	if r.pathSegment("a table's name", s.Table) {
		silver.Table = s.Table.Value
	} else if !s.Table.IsSet() {
		silver.Table = r.model.Name
	}
	for _, name := range s.PartitionBy.Items {
		if f := r.topLevel("partition_by", name); f != nil && r.canPartition(f, name.Pos) {
			silver.PartitionBy = append(silver.PartitionBy, f.Name)
		}
	}
	switch stored := r.model.stored(); {
	case len(r.model.Fields) == 0 || len(r.model.Fields) < len(r.spec.Fields):
	case len(stored) == 0:
		r.Add(r.specs[r.model.Fields[0]].Omit.Pos, "every field is omitted: a table needs a column")
	case len(stored) == len(silver.PartitionBy):
		r.Add(s.PartitionBy.Pos, "partition_by names every column, and those live in the path: leave one for the files")
	}
}

func (r *resolver) canPartition(f *Field, at spec.Pos) bool {
	switch kind := f.Type.Kind; {
	case kind.IsNested() || kind.IsFloat() || kind == column.Binary:
		r.Add(at, "%q is of type %s, which cannot name a folder: partition by a string, an integer, a decimal, a bool, "+
			"a date or a timestamp", f.Name, kind)
	case f.Omit:
		r.Add(at, "%q is omitted, and a partition column is part of the table: remove its omit", f.Name)
	case slices.Contains(r.model.Silver.PartitionBy, f.Name):
		r.Add(at, "partition_by names %q twice", f.Name)
	case strings.ContainsAny(f.Name, `/\=%:*?"<>|#'{[]^`) || f.Name[0] == '.':
		// Hive escapes these in a folder's name, and not every reader undoes that for the column's name.
		r.Add(at, "%q cannot name a folder that every engine reads alike: give the field a plainer name, "+
			"and name its column with from", f.Name)
	default:
		return true
	}
	return false
}

// stored returns the fields that are columns of the table.
func (m *Model) stored() []*Field {
	return slices.DeleteFunc(slices.Clone(m.Fields), func(f *Field) bool { return f.Omit })
}
