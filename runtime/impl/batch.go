package impl

import "github.com/cupel-data/cupel/runtime/impl/column"

// Mapper is a model's generated code, bound to one Batch.
type Mapper interface {
	Parse()
	Derive()
	Check()
}

// Batch maps blocks of records for one worker, reusing its memory. Its results last until the next Map, and borrow
// from the records.
type Batch struct {
	// Vectors has an entry for each of the model's Fields, with a row for every record, whatever its fate.
	Vectors []*column.Vector
	// Fates has an entry for every record.
	Fates []Fate
	// Violations are ordered by row. A filtered record has none.
	Violations []Violation
}

// NewBatch returns a batch for records of one delivery.
func NewBatch(model *Model, delivery *Delivery) *Batch { return &Batch{} }

// Map parses, derives, filters and checks the records.
func (b *Batch) Map(records *Records) {}
