package impl

// The revisions of generated code that this runtime serves. Raise NewestRevision when generated code starts to need
// something new, and OldestRevision when older code would misbehave.
const (
	OldestRevision = 1
	NewestRevision = 1
)

// Regenerate and UpgradeCupel turn skew into a compile error that names its cure. Code of revision r declares
//
//	const _ = impl.Regenerate(r - impl.OldestRevision)
//	const _ = impl.UpgradeCupel(impl.NewestRevision - r)
//
// and a negative constant overflows.
type (
	Regenerate   uint
	UpgradeCupel uint
)
