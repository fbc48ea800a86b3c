//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const floodBytes = 20e6

// A piece is a flood's nth line or redraw, as printed and as seen.
type piece func(n int) (printed, seen string)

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

// prepare writes a file of about that size, and returns its path, quoted for
// the shell, and the last two lines that a model reads of it.
func (b *bench) prepare(next piece, size int) (file, ending string) {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		var printed string
		printed, ending = next(n)
		text.WriteString(printed)
	}
	path := filepath.Join(must(os.MkdirTemp(b.dir, "flood")), "output")
	check(os.WriteFile(path, []byte(strings.TrimSuffix(text.String(), "\n")+"\nFatal "+secret+"\n"), 0o600))
	return must(syntax.Quote(path, syntax.LangBash)), ending + "\nFatal [redacted]"
}

// terminals are chipd and the other ways to run a command on a terminal, each long-lived.
type terminals struct {
	server     *server
	node, tmux *peer
}

func (b *bench) newTerminals() terminals {
	return terminals{b.serve(b.newStateDir()), optional("node-pty + xterm", b.startNode), optional("tmux", b.startTmux)}
}

func (t terminals) close() {
	t.server.close()
	t.node.close()
	t.tmux.close()
}

func (b *bench) launch() {
	t := b.newTerminals()
	defer t.close()
	chipd := runner{name: "chipd", run: func() { t.server.run("true") }}
	b.race("`true`, request to reply", 0.7, 8*b.rounds, chipd, t.node.runs("true"), b.limit("true"), t.tmux.runs("true"))
}

func flood(name string, next piece) func(*bench) {
	return func(b *bench) {
		t := b.newTerminals()
		defer t.close()
		file, ending := b.prepare(next, floodBytes)
		command := "cat " + file
		chipd := runner{"chipd", func() { expectEnding(t.server.run(command), ending) }, func() { t.server.closeChat("chat") }}
		b.race("20 MB of "+name+", start to report", 1.15, b.rounds, chipd, b.limit(command), t.node.runs(command), t.tmux.runs(command))

		peak, nodePeak := peakMemory(t.server.pid()), none
		if t.node.run != nil {
			nodePeak = peakMemory(t.node.pid)
		}
		row("the server's peak memory in that flood", "%.2f × "+t.node.name, peak/nodePeak, 0.5, fmt.Sprintf("chipd %.1f MB", peak))
	}
}
