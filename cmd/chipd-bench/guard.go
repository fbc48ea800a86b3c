//go:build unix

package main

import "log"

// webApp has the dependencies of a small front end.
const webApp = `{"private": true, "dependencies": {"react": "19", "react-dom": "19", "express": "5"},
	"devDependencies": {"vite": "8", "vitest": "4", "typescript": "5", "eslint": "9", "prettier": "3"}}`

// install runs "npm ci" with and without the guard.
func (b *bench) install() {
	project := b.newFolder(map[string]string{"package.json": webApp})
	guarded, plain := b.newAgent(project, true), b.newAgent(project, false)
	defer guarded.close()
	defer plain.close()
	if !guarded.hasSandbox() {
		return
	}
	// This fills the cache, and writes a lock file with the addresses that an offline install needs.
	plain.execute("npm install --no-audit --omit-lockfile-registry-resolved=false")
	through := func(name string, a *agent) runner {
		return runner{name: name, run: func() { a.execute("npm ci --offline --no-audit") }}
	}
	b.race("`npm ci` in the sandbox, from a full cache", 1.2, b.rounds, through("chipd", guarded), through("no guard", plain))
}

func (a *agent) hasSandbox() bool {
	if len(a.layers) == 0 {
		log.Printf("the guard is %s: this machine has no sandbox", notMeasured)
	}
	return len(a.layers) > 0
}
