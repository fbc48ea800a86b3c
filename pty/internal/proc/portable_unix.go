//go:build unix

package proc

import (
	"os"
	"runtime"
)

// PortableVariable selects Portable on Linux, if it is 1.
const PortableVariable = "CHIPD_PORTABLE"

// Portable says to do without what only Linux has: taking in orphans, and seeing
// what a process waits for. Linux also does without each of those where it lacks it.
var Portable = runtime.GOOS != "linux" || os.Getenv(PortableVariable) == "1"
