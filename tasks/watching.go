package tasks

import (
	"slices"
	"time"

	"github.com/chipd/chipd/pty"
)

// silentWatcherQuiet is how long a task must have been quiet to count as
// watching on less than both signs: the system's and its own word.
const silentWatcherQuiet = 2 * time.Second

// runLines is how much a watcher's first run may print after its word.
const runLines = 200

var (
	saysItWaits = pattern(`(?i)\b(wait|watch)ing for (\w+ )?(changes|file change)|restarting on file change`)
	endsRun     = pattern(`(?i)\bpress \S+ to \w|^(completed|failed) running|\b(built|done|finished) in \d|\bcompiled (successfully|with)|finished running|build finished|duration_ms \d`)
)

// watchKind says how a task learns of changes to files.
type watchKind int

const (
	neverWatched watchKind = iota
	bySystem
	byPolling
)

// judgeWatching decides whether a task that has been quiet since the last look is between two runs.
func (m *monitor) judgeWatching(seen pty.Activity, screen screenState) {
	if !seen.Stirred {
		m.stirredSince = time.Now()
	}
	stage := m.task.running()
	switch {
	case stage.watching && seen.Stirred && m.watchKind == bySystem && !m.terminal.WatchesFiles():
		m.endWatching()
	case !stage.watching && stage.prompt == nil && m.port == 0 && !m.portsDue && m.watches(seen, screen):
		m.watchKind = byPolling
		if m.terminal.WatchesFiles() {
			m.watchKind = bySystem
		}
		m.task.markIdle(screen.events)
		m.whileUnchanged(screen, func(stage *running) { stage.watching = true })
	}
}

func (m *monitor) endWatching() {
	m.task.updateRunning(func(stage *running) { stage.watching = false })
}

// watches is the rule for watching, which docs/prompts.md describes.
func (m *monitor) watches(seen pty.Activity, screen screenState) bool {
	quiet := time.Since(m.quietSince)
	if screen.events == 0 || seen.Busy || quiet < listenerQuiet {
		return false
	}
	line := m.lastLine()
	polls := min(time.Since(m.stirredSince), quiet) >= silentWatcherQuiet
	switch {
	case saysItWaits(line):
		return m.terminal.WatchesFiles() || polls
	case endsRun(line):
		return m.terminal.WatchesFiles() || polls && m.watchKind == byPolling
	case !seen.Dormant || quiet < silentWatcherQuiet || !m.terminal.WatchesFiles():
		return false
	default:
		// A program that only reloads its settings has timers too, but never speaks of watching.
		return !seen.Timers || m.watchKind == bySystem || slices.ContainsFunc(m.task.output.view().Last(runLines), saysItWaits)
	}
}
