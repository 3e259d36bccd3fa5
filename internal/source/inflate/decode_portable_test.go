//go:build !amd64 || purego

package inflate

func withEachKernel(test func()) { test() }
