package editortest

import (
	"flag"
	"os"
	"strings"
	"testing"
)

// RunManyAtOnce is for TestMain. It lets more tests run at once than there are cores,
// as they mostly wait for other processes. A -parallel flag still counts.
func RunManyAtOnce() {
	atOnce := "8"
	if raceDetector {
		atOnce = "4"
	}
	_ = flag.Set("test.parallel", atOnce) // package testing has defined it by now
}

// Slow skips, under -short, a test that takes seconds.
func Slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it takes seconds")
	}
}

// Heavy is Slow for a test that would take a minute under the race detector, and skips it there too.
func Heavy(t *testing.T) {
	t.Helper()
	Slow(t)
	if raceDetector {
		t.Skip("it is too slow under the race detector")
	}
}

// Repeats returns how often a long loop should run. That is a tenth as often under
// -short and under the race detector, which is slow and needs few to see a race.
func Repeats(usual int) int {
	if testing.Short() || raceDetector {
		return max(usual/10, 1)
	}
	return usual
}

// DemandedLayers returns the layers that CHIPD_TEST_LAYERS names, as in "landlock+seccomp", or nil. The sandbox's
// tests then try that set alone, and fail where they would be skipped because the machine lacks it.
func DemandedLayers() []string {
	if layers := os.Getenv("CHIPD_TEST_LAYERS"); layers != "" {
		return strings.Split(layers, "+")
	}
	return nil
}
