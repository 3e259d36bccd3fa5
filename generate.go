// Package cupel is the root of the module, and has no API: it tells `go generate ./...` to compile models/ into
// generated/. The directive lives outside that directory so that the directory can be deleted and made again.
//
// The compiler is package gen, and the loader is package runtime.
package cupel

//go:generate go run ./cmd/modelgen
