//go:build !linux && !darwin && !freebsd

package jobs

func hold(string) (release func()) { return func() {} }

func isAbandoned(string) bool { return false }
