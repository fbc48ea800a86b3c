//go:build unix

package main

import (
	"fmt"
	"strings"
)

const nodeName = "node-pty + xterm"

// field is chipd and its peers, each long-lived. A missing peer is nil.
type field struct {
	*bench
	server     *server
	node, tmux *peer
}

func (b *bench) newField() *field {
	return &field{b, b.serve(b.newStateDir()), optional(nodeName, b.startNode), optional("tmux", b.startTmux)}
}

func (f *field) close() {
	f.server.close()
	for _, p := range []*peer{f.node, f.tmux} {
		if p != nil {
			p.close()
		}
	}
}

// race is how many milliseconds one command took, from request to text.
type race struct {
	limit, chipd, node samples
	beside             string // everyone's figures, in words
}

// race runs the command through everyone, round by round. chipd must report
// the ending, masked; a peer that loses it is only noted.
func (f *field) race(rounds int, command, ending string) race {
	lost := map[*peer]int{}
	through := func(p *peer) func() float64 {
		return func() float64 {
			return timed(func() {
				if p != nil && !strings.Contains(trimLines(p.run(command)), ending) {
					lost[p]++
				}
			})
		}
	}
	chipd := func() float64 {
		var text string
		took := timed(func() { text = f.server.run("race", command) })
		expect(strings.HasSuffix(text, strings.ReplaceAll(ending, secret, "[redacted]")), "%q ended in %q", command, text[max(len(text)-300, 0):])
		if text != "" {
			f.server.closeChat("race") // frees the disk
		}
		return took
	}
	times := f.interleave(rounds, func() float64 { return timed(func() { f.discard(command) }) }, chipd, through(f.node), through(f.tmux))

	r := race{limit: times[0], chipd: times[1]}
	describe := func(name string, p *peer, took samples) string {
		if p == nil {
			return name + " " + notMeasured
		}
		text := fmt.Sprintf("%s %.2f × the limit", name, took.over(r.limit))
		if lost[p] > 0 {
			text += fmt.Sprintf(" (lost the end in %d of %d)", lost[p], rounds)
		}
		return text
	}
	if f.node != nil {
		r.node = times[2]
	}
	r.beside = fmt.Sprintf("chipd %.1f ms; the limit %.1f ms; %s; %s",
		r.chipd.median(), r.limit.median(), describe(nodeName, f.node, times[2]), describe("tmux", f.tmux, times[3]))
	return r
}

func trimLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

func (b *bench) quickCommand() {
	f := b.newField()
	defer f.close()
	f.race(10, "true", "") // warms node's compiler
	r := f.race(40*b.rounds, "true", "")
	row("`true`, request to reply", "%.2f × "+nodeName, r.chipd.over(r.node), 0.7, r.beside)
}

// carryOver includes a command that can change the shell, since no other has to report.
func (b *bench) carryOver() {
	plain, carrying := b.serve(b.newStateDir()), b.serveIn(b.dir, b.newStateDir(), params{"carryOver": true})
	defer plain.close()
	defer carrying.close()
	for _, command := range []string{"true", "cd ."} {
		through := func(s *server) func() float64 {
			return func() float64 { return timed(func() { s.run("chat", command) }) }
		}
		times := b.interleave(40*b.rounds, through(plain), through(carrying))
		row("`"+command+"` with `carryOver`", "%.2f ms more", times[1].median()-times[0].median(), 1, fmt.Sprintf("without it %.1f ms", times[0].median()))
	}
}
