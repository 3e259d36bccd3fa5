package impl

import "github.com/cupel-data/cupel/runtime/impl/declared"

// The sections of a model that the generator shares. Package declared describes them.
type (
	Action      = declared.Action
	CheckKind   = declared.CheckKind
	Check       = declared.Check
	Reference   = declared.Reference
	Merge       = declared.Merge
	Source      = declared.Source
	Limits      = declared.Limits
	Stream      = declared.Stream
	Kafka       = declared.Kafka
	KafkaClient = declared.KafkaClient
	DeltaSource = declared.DeltaSource
)

// The actions, weakest first.
const (
	Nullify    = declared.Nullify
	Warn       = declared.Warn
	Drop       = declared.Drop
	Quarantine = declared.Quarantine
	Fail       = declared.Fail
)

// The checks.
const (
	MinRows            = declared.MinRows
	MaxRows            = declared.MaxRows
	MaxRejectedPercent = declared.MaxRejectedPercent
	Unique             = declared.Unique
	Fresh              = declared.Fresh
)
