package lake

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/cupel-data/cupel/runtime/internal/hive"
	"github.com/cupel-data/cupel/runtime/internal/store"
)

// ErrNoTable is matched by the Mistake of asking for a table that nothing has been loaded into.
var ErrNoTable = errors.New("does not exist yet")

// Snapshot is a table as it stood at one moment.
type Snapshot struct {
	Table string
	// Format is parquet or delta.
	Format string
	// Version is a Delta table's, and -1 for plain Parquet.
	Version int64
	// Identity tells a Delta table from one that had its name before.
	Identity string
	// Digest differs whenever the columns or the files do.
	Digest string
	// Columns include the partition columns, which are not in the files. A file may lack a nullable column.
	Columns     []Column
	PartitionBy []string
	// Files are in the order of their keys.
	Files []TableFile
}

// Column is a column of a table.
type Column struct {
	Name string
	// Type is spelled as by column.Type's String.
	Type     string
	Nullable bool
}

// TableFile is one of a table's data files.
type TableFile struct {
	// Key is relative to the lake; see Lake.URL and Lake.OpenFile.
	Key  string
	Size int64
	// Rows is -1 when only the file can tell.
	Rows int64
	// Partition has a value for each of PartitionBy. A timestamp is in UTC, spelled as 2024-01-15 08:30:00.25.
	Partition []hive.Value
}

// Snapshot pins the table as it is now. It writes nothing.
func (l *Lake) Snapshot(ctx context.Context, table string) (*Snapshot, error) {
	schema, _, err := last[tableSchema](ctx, l.store, func(number int) string { return schemaKey(table, number) })
	if err != nil {
		return nil, err
	}
	if schema == nil || schema.Format == deltaFormat { // another program may have written the table
		latest, err := l.Delta(table).Latest(ctx)
		if err != nil {
			return nil, blameTable(err)
		} else if latest.Exists() {
			return wholeSnapshot(table, latest)
		}
		return nil, mistakef("table %s %w", table, ErrNoTable)
	}
	s := &Snapshot{Table: table, Format: plainParquet, Version: -1, PartitionBy: schema.PartitionBy}
	for _, c := range schema.Columns {
		s.Columns = append(s.Columns, Column{Name: c.Name, Type: c.Type, Nullable: c.Nullable})
	}
	for object, err := range l.store.List(ctx, tableDir(table)) {
		if err != nil {
			return nil, err
		}
		dir, name := path.Split(strings.TrimPrefix(object.Key, tableDir(table)))
		partition := hive.Parse(dir)
		if path.Ext(name) == ".parquet" && name[0] != '.' && name[0] != '_' &&
			len(partition) == len(s.PartitionBy) && len(partition) == strings.Count(dir, "/") {
			s.Files = append(s.Files, TableFile{Key: object.Key, Size: object.Size, Rows: -1, Partition: partition})
		}
	}
	return s.sealed(), nil
}

func (s *Snapshot) sealed() *Snapshot {
	parts := []any{s.Identity, s.Columns}
	for _, file := range s.Files {
		parts = append(parts, file.Key, file.Size)
	}
	s.Digest = identify(parts...)
	return s
}

// OpenFile reads one of a snapshot's files.
func (l *Lake) OpenFile(ctx context.Context, file TableFile) (store.Reader, error) {
	object, err := l.store.Stat(ctx, file.Key)
	if err != nil {
		return nil, err
	}
	return l.store.Open(ctx, object)
}
