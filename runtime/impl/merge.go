package impl

import (
	"slices"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

// vectorsOf returns the vectors of those of the names that are fields.
func (b *Batch) vectorsOf(names ...string) (vectors []*column.Vector) {
	for i := range b.model.Fields {
		if slices.Contains(names, b.model.Fields[i].Name) {
			vectors = append(vectors, b.Vectors[i])
		}
	}
	return vectors
}

// IsRemoval reports whether a record is a delete or a truncate, and so has values that are never stored.
func (b *Batch) IsRemoval(row int) bool {
	merge := b.model.Silver.Merge
	return merge != nil && slices.ContainsFunc(b.vectorsOf(merge.Deletes, merge.Truncates), func(flag *column.Vector) bool {
		return flag.Valid[row] && flag.Bools[row]
	})
}

// excuseDeletes withdraws the violations that concern what an event does not use: a delete needs only its keys and
// sequence, and a truncate only its sequence.
func (b *Batch) excuseDeletes() {
	merge := b.model.Silver.Merge
	if merge == nil || len(b.Violations) == 0 {
		return
	}
	deletes, truncates := b.vectorsOf(merge.Deletes), b.vectorsOf(merge.Truncates)
	keys, sequence := b.vectorsOf(merge.Keys...), b.vectorsOf(merge.SequenceBy...)
	b.Violations = slices.DeleteFunc(b.Violations, func(v Violation) bool {
		isTrue := func(flag *column.Vector) bool { return flag.Valid[v.Row] && flag.Bools[v.Row] }
		isNull := func(values *column.Vector) bool { return !values.Valid[v.Row] }
		rule, truncate := &b.model.Rules[v.Rule], slices.ContainsFunc(truncates, isTrue)
		switch {
		case b.settled[v.Row] || rule.ID == whereRule || !truncate && !slices.ContainsFunc(deletes, isTrue):
			return false
		case slices.ContainsFunc(sequence, isNull) || slices.Contains(merge.SequenceBy, rule.Field):
			return false
		case !truncate && (slices.ContainsFunc(keys, isNull) || slices.Contains(merge.Keys, rule.Field)):
			return false
		}
		b.Fates[v.Row] = Loaded
		return true
	})
	for _, v := range b.Violations {
		if rule := &b.model.Rules[v.Rule]; !b.settled[v.Row] {
			b.Fates[v.Row] = max(b.Fates[v.Row], fateOf[rule.OnFail])
		}
	}
}
