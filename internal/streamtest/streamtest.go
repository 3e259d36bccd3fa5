// Package streamtest holds the small models with which streams are tested.
package streamtest

//go:generate go run github.com/cupel-data/cupel/cmd/modelgen --models models --out generated
