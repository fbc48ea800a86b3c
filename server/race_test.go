//go:build unix && race

package server_test

// thinning divides the repeats of the longest loops. A supervisor takes several
// times as long to start under the race detector, which needs few to see a race.
const thinning = 10
