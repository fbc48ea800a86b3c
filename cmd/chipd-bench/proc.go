//go:build unix

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func procText(file string) string {
	return strings.TrimSpace(string(must(os.ReadFile("/proc/" + file))))
}

// procField returns the value of a "name: value" line in a file under /proc.
func procField(file, name string) string {
	for line := range strings.Lines(procText(file)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return "unknown " + name
}

// megabytes are 10⁶ bytes, where the kernel's kB are 1024.
func megabytes(file, name string) float64 {
	return must(strconv.ParseFloat(strings.TrimSuffix(procField(file, name), " kB"), 64)) * 1024 / 1e6
}

func peakMemory(pid int) float64 { return megabytes(fmt.Sprint(pid, "/status"), "VmHWM") }

func proportionalMemory(pids ...int) (sum float64) {
	for _, pid := range pids {
		sum += megabytes(fmt.Sprint(pid, "/smaps_rollup"), "Pss")
	}
	return sum
}

func parentOf(pid int) int { return must(strconv.Atoi(procField(fmt.Sprint(pid, "/status"), "PPid"))) }

// cpuTime reads the processes' CPU clocks, since the ticks in /proc would round
// a hundred small costs down to nothing.
func cpuTime(pids ...int) (sum time.Duration) {
	for _, pid := range pids {
		var used unix.Timespec
		check(unix.ClockGettime(int32(^pid<<3|2), &used)) // the id that clock_getcpuclockid gives
		sum += time.Duration(used.Nano())
	}
	return sum
}
