package stream

import (
	"github.com/cupel-data/cupel/runtime/impl"
	"github.com/cupel-data/cupel/runtime/internal/lake"
)

func openDelta(*lake.Lake, *impl.Model) (Source, error) {
	return nil, Mistakef("this version of Cupel cannot read a Delta table as a stream")
}
