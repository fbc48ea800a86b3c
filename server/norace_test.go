//go:build !race

package server_test

const thinning = 1
