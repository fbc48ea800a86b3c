//go:build unix && !race

package server_test

const thinning = 1
