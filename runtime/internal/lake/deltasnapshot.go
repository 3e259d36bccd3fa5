package lake

import (
	"github.com/cupel-data/cupel/runtime/internal/delta"
	"github.com/cupel-data/cupel/runtime/internal/hive"
)

// DeltaSnapshot describes some files, such as those that a commit added, of a Delta table that exists. A Lake made on
// the table's store can read them, wherever in that the table lies.
func DeltaSnapshot(name string, of *delta.Snapshot, files []delta.File) (*Snapshot, error) {
	s := &Snapshot{
		Table: name, Format: deltaFormat, Version: of.Version, Identity: of.Metadata.ID, PartitionBy: of.Metadata.PartitionColumns,
	}
	for _, c := range of.Schema {
		s.Columns = append(s.Columns, Column{Name: c.Name, Type: c.Type.String(), Nullable: c.Nullable})
	}
	for _, file := range files {
		key, err := of.Table().Key(file.Path)
		if err != nil {
			return nil, blameTable(err)
		}
		partition, err := of.Partition(file)
		if err != nil {
			return nil, blameTable(err)
		}
		s.Files = append(s.Files, TableFile{Key: key, Size: file.Size, Rows: file.Rows(), Partition: hive.Parse(partition)})
	}
	return s.sealed(), nil
}

func wholeSnapshot(name string, of *delta.Snapshot) (*Snapshot, error) {
	files, err := of.Files()
	if err != nil {
		return nil, blameTable(err)
	}
	return DeltaSnapshot(name, of, files)
}
