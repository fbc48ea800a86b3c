//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
)

// floodCPU measures the server's CPU time for each MB of a flood. Unlike the
// flood's duration, that does not hide behind a second core.
func (b *bench) floodCPU() {
	servers := []*server{b.serve(b.newStateDir())}
	defer servers[0].close()
	if b.baseline != "" {
		other := *b
		other.chipd = b.baseline
		servers = append(servers, other.serve(b.newStateDir()))
		defer servers[1].close()
	}
	for _, kind := range floodKinds {
		command, _ := b.prepare(kind.piece, floodBytes)
		measurements := []func() float64{func() float64 { return cpuPerMegabyte(os.Getpid(), func() { b.discard(command) }) }}
		for _, s := range servers {
			measurements = append(measurements, func() float64 {
				defer s.closeChat("cpu") // frees the disk
				return cpuPerMegabyte(s.pid(), func() { s.run("cpu", command) })
			})
		}
		used := b.interleave(b.rounds, measurements...)

		ratio, baseline := math.NaN(), notMeasured
		if b.baseline != "" {
			ratio, baseline = used[1].over(used[2]), fmt.Sprintf("%.1f ms", used[2].median())
		}
		row("the server's CPU for each MB of "+kind.name, "%.2f × the baseline", ratio, kind.cpuTarget,
			fmt.Sprintf("chipd %.1f ms; the baseline %s; the limit's reads alone %.1f ms", used[1].median(), baseline, used[0].median()))
	}
}

// cpuPerMegabyte returns the milliseconds that a process uses for each MB of a flood.
func cpuPerMegabyte(pid int, flood func()) float64 {
	before := cpuTime(pid)
	flood()
	return milliseconds(cpuTime(pid)-before) / (floodBytes / 1e6)
}
