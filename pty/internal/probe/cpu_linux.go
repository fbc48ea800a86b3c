package probe

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/proc"
)

// cpuTime sums the processor time of the family; false if one is gone.
func cpuTime(family []proc.Process) (time.Duration, bool) {
	if proc.Portable {
		return 0, false
	}
	var sum time.Duration
	for _, p := range family {
		// The id that clock_getcpuclockid(3) gives.
		clock := ^int32(p.PID)<<3 | 2
		var used unix.Timespec
		if unix.ClockGettime(clock, &used) != nil {
			return 0, false
		}
		sum += time.Duration(used.Nano())
	}
	return sum, true
}
