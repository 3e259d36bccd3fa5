//go:build !purego

package inflate

func withEachKernel(test func()) {
	test()
	defer func(had bool) { hasBMI2 = had }(hasBMI2)
	hasBMI2 = false
	test()
}
