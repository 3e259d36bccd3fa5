package impl

import (
	"iter"

	"github.com/cupel-data/cupel/runtime/impl/bind"
	"github.com/cupel-data/cupel/runtime/impl/column"
)

// Binding ties one generated struct to its model.
type Binding struct {
	Model *Model
	// Fields copies the struct to or from a row of vectors, one for each of the model's Fields.
	Fields func(*bind.Cursor)
}

// Struct is a pointer to the generated struct T.
type Struct[T any] interface {
	*T
	CupelBinding() Binding
}

// ModelOf returns the model that T was generated from.
func ModelOf[T any, P Struct[T]]() *Model { return P(new(T)).CupelBinding().Model }

// Structs yields a struct for each row of the blocks, which have a vector for each of the model's Fields. An error
// ends it.
func Structs[T any, P Struct[T]](blocks iter.Seq2[[]*column.Vector, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var value, zero T
		var cursor bind.Cursor
		fields := P(&value).CupelBinding().Fields
		for vectors, err := range blocks {
			if err != nil {
				yield(zero, err)
				return
			}
			for row := range vectors[0].Len() {
				if cursor.Load(vectors, row, fields); !yield(value, nil) {
					return
				}
			}
		}
	}
}
