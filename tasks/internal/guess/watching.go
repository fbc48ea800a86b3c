package guess

import (
	"slices"
	"time"

	"github.com/chipd/chipd/pty"
)

// silentWatcherQuiet is how long a command must have been quiet to count as
// watching on less than both signs: the system's and its own word.
const silentWatcherQuiet = 2 * time.Second

// runLines is how much a watcher's first run may print after its word.
const runLines = 200

var (
	saysItWaits = pattern(`(?i)\b(wait|watch)ing for (\w+ )?(changes|file change)|restarting on file change`)
	endsRun     = pattern(`(?i)\bpress \S+ to \w|^(completed|failed) running|\b(built|done|finished) in \d|\bcompiled (successfully|with)|finished running|build finished|duration_ms \d`)
)

// watchKind says how a command learns of changes to files.
type watchKind int

const (
	neverWatched watchKind = iota
	bySystem
	byPolling
)

// judgeWatching decides whether a command that has been quiet since the last look is between two runs.
func (g *Guesser) judgeWatching(seen pty.Activity, screen Screen) {
	if !seen.Stirred {
		g.stirredSince = time.Now()
	}
	switch {
	case g.Watching && seen.Stirred && g.watchKind == bySystem && !g.command.WatchesFiles():
		g.Watching = false
	case !g.Watching && g.Prompt == nil && g.port == 0 && !g.portsDue && g.watches(seen, screen):
		g.Watching, g.watchKind = true, byPolling
		if g.command.WatchesFiles() {
			g.watchKind = bySystem
		}
	}
}

// watches is the rule for watching, which docs/prompts.md describes.
func (g *Guesser) watches(seen pty.Activity, screen Screen) bool {
	quiet := time.Since(g.quietSince)
	if screen.Events == 0 || seen.Busy || quiet < listenerQuiet {
		return false
	}
	line := g.lastLine()
	polls := min(time.Since(g.stirredSince), quiet) >= silentWatcherQuiet
	switch {
	case saysItWaits(line):
		return g.command.WatchesFiles() || polls
	case endsRun(line):
		return g.command.WatchesFiles() || polls && g.watchKind == byPolling
	case !seen.Dormant || quiet < silentWatcherQuiet || !g.command.WatchesFiles():
		return false
	default:
		// A program that only reloads its settings has timers too, but never speaks of watching.
		return !seen.Timers || g.watchKind == bySystem || slices.ContainsFunc(g.command.Text().Last(runLines), saysItWaits)
	}
}
