//go:build unix

package main

import (
	"fmt"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

const notMeasured = "not measured"

func (b *bench) printHeading() {
	fmt.Printf("%s; %d cores (%s), %.0f GB, Linux %s on %s; load %s at the start; %d rounds.\n\n",
		output(exec.Command(b.chipd, "--version")), runtime.NumCPU(), procField("cpuinfo", "model name"),
		megabytes("meminfo", "MemTotal")/1000, procText("sys/kernel/osrelease"), runtime.GOARCH, strings.Fields(procText("loadavg"))[0], b.rounds)
	fmt.Println("| work | chipd | target | result | beside it |")
	fmt.Println("| --- | --- | --- | --- | --- |")
}

// none stands for a figure that was not measured, and for a target that was not set.
var none = math.NaN()

// row prints a figure whose target is at most limit; format words both.
func row(work, format string, figure, limit float64, beside ...string) {
	shown, target, result := fmt.Sprintf(format, figure), "at most "+fmt.Sprintf(format, limit), "met"
	if math.IsNaN(limit) {
		target, result = "", ""
	}
	if math.IsNaN(figure) {
		shown, result = "", notMeasured
	} else if figure > limit {
		result = "**missed**"
	}
	cells := []string{work, shown, target, result, strings.Join(beside, "; ")}
	for _, cell := range cells {
		fmt.Print("| ", strings.ReplaceAll(cell, "|", `\|`), " ")
	}
	fmt.Println("|")
}

// samples are one measurement's values, round by round.
type samples []float64

// percentile goes by the nearest rank, and is NaN without samples.
func (s samples) percentile(p float64) float64 {
	if len(s) == 0 {
		return none
	}
	return slices.Sorted(slices.Values(s))[int(math.Ceil(p*float64(len(s))/100))-1]
}

func (s samples) median() float64 { return s.percentile(50) }

// over returns the median of the ratios within each round.
func (s samples) over(base samples) float64 {
	var ratios samples
	for i := range min(len(s), len(base)) {
		ratios = append(ratios, s[i]/base[i])
	}
	return ratios.median()
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// timed returns the milliseconds that f takes.
func timed(f func()) float64 {
	start := time.Now()
	f()
	return milliseconds(time.Since(start))
}

// interleave takes each measurement once a round, with another going first
// each time, so that a change in the machine's load hits all alike.
func (b *bench) interleave(rounds int, measurements ...func() float64) []samples {
	all := make([]samples, len(measurements))
	for round := range rounds {
		for turn := range measurements {
			check(b.ctx.Err())
			i := (round + turn) % len(measurements)
			all[i] = append(all[i], measurements[i]())
		}
	}
	return all
}
