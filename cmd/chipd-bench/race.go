//go:build unix

package main

import (
	"fmt"
	"strings"
	"time"
)

// A runner is one way to do a race's work.
type runner struct {
	name string
	run  func() // nil if this machine lacks the means
	tidy func() // follows each run, and is not timed; it may be nil
}

// race times the runners side by side, and prints the first's time as a multiple
// of the second's. Each run follows a pause, as a model's calls do: without one the
// caches are warm, and what was put off until after a reply is charged to the next.
func (b *bench) race(work string, target float64, rounds int, runners ...runner) {
	var measurements []func() float64
	for _, r := range runners {
		measurements = append(measurements, func() float64 {
			if r.run == nil {
				return none
			}
			time.Sleep(b.pause)
			if r.tidy != nil {
				defer r.tidy()
			}
			return timed(r.run)
		})
	}
	b.interleave(1, measurements...) // nobody's first run counts
	times := b.interleave(rounds, measurements...)

	var beside []string
	for i, r := range runners {
		switch {
		case r.run == nil:
			beside = append(beside, r.name+" "+notMeasured)
		case i < 2:
			beside = append(beside, fmt.Sprintf("%s %.2f ms", r.name, times[i].median()))
		default:
			beside = append(beside, fmt.Sprintf("%s %.2f ×", r.name, times[i].over(times[1])))
		}
	}
	row(work, "%.2f × "+runners[1].name, times[0].over(times[1]), target, beside...)
}

// expectEnding makes sure that a runner has done the work.
func expectEnding(text, ending string) {
	expect(strings.HasSuffix(strings.TrimSpace(text), ending), "expected the ending %q, and got %q", ending, text[max(len(text)-300, 0):])
}
