//go:build !purego

package csv

import "testing"

func TestKernelsAgreeWithoutAVX512(t *testing.T) {
	if !hasCompress {
		t.Skip("this processor has no AVX-512, so the other tests run without it")
	}
	hasCompress = false
	defer func() { hasCompress = true }()
	TestKernelsAgree(t)
	TestEveryByteOfAStepMayBeACut(t)
}
