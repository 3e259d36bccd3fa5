package impl

// The revisions of generated code that this runtime serves. When generated code starts to need something new, raise
// NewestRevision and the generator's revision. Code that a release generated must go on working, so OldestRevision
// rises only with a major version: a new field's zero value means what older code meant, a new rule id may be missing
// from Model.Rules, and Mapper gains no method. Package internal/revisiontest runs such code.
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
