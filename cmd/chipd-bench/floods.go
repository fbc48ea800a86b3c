//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
)

const floodBytes = 20e6

// flood is one kind of heavy output. piece returns its nth line or redraw, as
// printed and as seen.
type flood struct {
	name      string
	piece     func(n int) (printed, seen string)
	cpuTarget float64 // as a share of the baseline's CPU
}

var floodKinds = []flood{{"plain lines", plainLine, 0.5}, {"coloured words", colouredLine, 0.5}, {"`\\r` redraws", redraw, 1}}

var words = strings.Fields("compiling linking module src/server/handler.go in 12ms cache hit for package request finished with status 200 worker")

func lineWords(n int) []string {
	line := []string{fmt.Sprintf("%07d", n)}
	for i := range 10 {
		line = append(line, words[(n*7+i*(n%5+1))%len(words)])
	}
	return line
}

func plainLine(n int) (printed, seen string) {
	seen = strings.Join(lineWords(n), " ")
	return seen + "\n", seen
}

func colouredLine(n int) (printed, seen string) {
	line := lineWords(n)
	for i, word := range line {
		line[i] = fmt.Sprintf("\x1b[%dm%s\x1b[0m", 31+(n+i)%7, word)
	}
	_, seen = plainLine(n)
	return strings.Join(line, " ") + "\n", seen
}

func redraw(n int) (printed, seen string) {
	seen = fmt.Sprintf("downloading [%-50s] %3d%% %07d", strings.Repeat("=", n%100/2), n%100, n)
	return "\r" + seen, seen
}

// prepare writes a file of about that size, and returns the command that prints
// it and the last two lines that a person then sees.
func (b *bench) prepare(piece func(int) (string, string), size int) (command, ending string) {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		var printed string
		printed, ending = piece(n)
		text.WriteString(printed)
	}
	const last = "\nEND " + secret
	path := filepath.Join(must(os.MkdirTemp(b.dir, "flood")), "output")
	check(os.WriteFile(path, []byte(strings.TrimSuffix(text.String(), "\n")+last+"\n"), 0o600))
	return "cat '" + strings.ReplaceAll(path, "'", `'\''`) + "'", ending + last
}

type floodResults struct {
	races               []race // in the order of floodKinds
	chipdPeak, nodePeak float64
}

func (b *bench) measureFloods() floodResults {
	f := b.newField()
	defer f.close()
	results := floodResults{nodePeak: math.NaN()}
	for _, kind := range floodKinds {
		command, ending := b.prepare(kind.piece, floodBytes)
		results.races = append(results.races, f.race(b.rounds, command, ending))
	}
	results.chipdPeak = peakMemory(f.server.pid())
	if f.node != nil {
		results.nodePeak = peakMemory(f.node.pid)
	}
	return results
}

func (b *bench) floods() {
	for i, r := range b.floodResults().races {
		row("20 MB of "+floodKinds[i].name+", start to report", "%.2f × the limit", r.chipd.over(r.limit), 1.15, r.beside)
	}
}

func (b *bench) floodMemory() {
	r := b.floodResults()
	node := fmt.Sprintf("%.1f MB", r.nodePeak)
	if math.IsNaN(r.nodePeak) {
		node = notMeasured
	}
	row("the server's peak memory in the floods", "%.2f × "+nodeName, r.chipdPeak/r.nodePeak, 0.5,
		fmt.Sprintf("chipd %.1f MB", r.chipdPeak), nodeName+" "+node)
}
