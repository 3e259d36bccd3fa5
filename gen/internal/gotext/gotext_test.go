package gotext

import (
	"strings"
	"testing"

	"github.com/cupel-data/cupel/runtime/impl/column"
)

func TestEveryKindIsSpelled(t *testing.T) {
	for kind := column.Bool; kind <= column.Struct; kind++ {
		k := Kinds[kind]
		if !strings.EqualFold(k.Name, strings.ReplaceAll(kind.String(), "_", "")) || Kinds[k.Storage].Storage != k.Storage {
			t.Errorf("%s is named %q, and stored as %s", kind, k.Name, k.Storage)
		}
		if !kind.IsNested() && (k.Public == nil || k.Arrow == nil && kind != column.Decimal) {
			t.Errorf("%s lacks its Go or its Arrow type", kind)
		}
	}
}
