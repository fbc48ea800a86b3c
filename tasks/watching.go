package tasks

import (
	"time"

	"github.com/chipd/chipd/pty"
)

// silentWatcherQuiet is how long a task must have been quiet to count as
// watching on less than both signs: the system's and its own word.
const silentWatcherQuiet = 2 * time.Second

var (
	saysItWaits = pattern(`(?i)\b(wait|watch)ing for (\w+ )?(changes|file change)|restarting on file change`)
	endsRun     = pattern(`(?i)\bpress \S+ to \w|^(completed|failed) running|\b(built|done|finished) in \d|\bcompiled (successfully|with)|finished running`)
)

// judgeWatching decides whether a task that has been quiet since the last look is between two runs.
func (m *monitor) judgeWatching(seen pty.Activity, screen screenState) {
	if !seen.Stirred {
		m.stirredSince = time.Now()
	}
	stage := m.task.running()
	switch {
	case stage.watching && seen.Stirred && m.wasTold && !m.terminal.WatchesFiles():
		m.endWatching()
	case !stage.watching && stage.prompt == nil && m.port == 0 && !m.portsDue && m.watches(seen, screen):
		m.wasTold = m.terminal.WatchesFiles()
		m.task.markIdle(screen.events)
		m.whileUnchanged(screen, func(stage *running) { stage.watching = true })
	}
}

func (m *monitor) endWatching() {
	m.task.updateRunning(func(stage *running) { stage.watching = false })
}

// watches is the rule for watching; docs/prompts.md gives its reasons.
func (m *monitor) watches(seen pty.Activity, screen screenState) bool {
	quiet := time.Since(m.quietSince)
	if screen.events == 0 || seen.Busy || quiet < listenerQuiet {
		return false
	}
	line := m.lastLine()
	polls := time.Since(m.stirredSince) >= silentWatcherQuiet
	switch {
	case saysItWaits(line):
		return m.terminal.WatchesFiles() || polls && quiet >= silentWatcherQuiet
	case endsRun(line):
		return m.terminal.WatchesFiles()
	default:
		return seen.Dormant && quiet >= silentWatcherQuiet && m.terminal.WatchesFiles()
	}
}
