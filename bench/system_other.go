//go:build !unix

package main

import "os"

// Only Unix reports a child's peak memory and can flush every file at once.

func peakMemory(*os.ProcessState) int64 { return 0 }

func syncDisks() {}
