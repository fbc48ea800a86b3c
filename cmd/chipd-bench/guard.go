//go:build unix

package main

import (
	"fmt"
	"log"
	"strings"
)

// webApp has the dependencies of a small front end.
const webApp = `{"private": true, "dependencies": {"react": "19", "react-dom": "19", "express": "5"},
	"devDependencies": {"vite": "8", "vitest": "4", "typescript": "5", "eslint": "9", "prettier": "3"}}`

// guardCost runs the same tool calls with and without the guard.
func (b *bench) guardCost() {
	project := b.newFolder(map[string]string{"package.json": webApp})
	guarded, plain := b.newAgent(project, true), b.newAgent(project, false)
	defer guarded.close()
	defer plain.close()
	if !guarded.hasSandbox() {
		return
	}
	compare := func(rounds int, command string) (inside, outside samples, beside string) {
		guarded.execute(command) // answers its question, if it has one
		times := b.interleave(rounds, func() float64 { return guarded.timeCommand(command) }, func() float64 { return plain.timeCommand(command) })
		beside = fmt.Sprintf("%.1f ms against %.1f ms; %s", times[0].median(), times[1].median(), strings.Join(guarded.layers, ", "))
		return times[0], times[1], beside
	}

	inside, outside, beside := compare(40*b.rounds, "true")
	row("`true` in the sandbox", "%.1f ms more", inside.median()-outside.median(), 10, beside)

	// This fills the cache, and writes a lock file with the addresses that an offline install needs.
	plain.execute("npm install --no-audit --omit-lockfile-registry-resolved=false")
	inside, outside, beside = compare(b.rounds, "npm ci --offline --no-audit")
	row("`npm ci` in the sandbox, from a full cache", "%.0f%% more", 100*(inside.over(outside)-1), 20, beside)
}

func (a *agent) hasSandbox() bool {
	if len(a.layers) == 0 {
		log.Printf("the guard is %s: this machine has no sandbox", notMeasured)
	}
	return len(a.layers) > 0
}
