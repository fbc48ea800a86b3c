package tasks

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/store"
)

const (
	// A task is looked at every busyInterval while it prints, then ever more
	// rarely. idleInterval still reports a prompt within a second.
	busyInterval = 50 * time.Millisecond
	idleInterval = 700 * time.Millisecond
	// textInterval is the least time between two last lines, or two checkpoints.
	textInterval = 500 * time.Millisecond
)

// monitor keeps a working task's phase and last line true. It decides when to
// look; ready.go, prompt.go and watching.go decide what a look means. It runs
// on the runner's goroutine.
type monitor struct {
	readiness
	task     *Task
	terminal terminal
	leftover bool // the task ends when its terminal is vacant
	timer    *time.Timer

	interval   time.Duration
	events     int // the output's count at the last look
	quietSince time.Time
	prompts    int // how many have been opened

	// These two remember their answers until the next output or input.
	lastLine func() string
	question func() question

	stirredSince time.Time // every look since has found that a process ran
	watchKind    watchKind // as when it last began watching

	textDue bool
	textAt  time.Time

	touchedAt time.Time
}

func newMonitor(t *Task, term terminal, pattern *regexp.Regexp, leftover bool) *monitor {
	return &monitor{
		readiness: readiness{task: t, terminal: term, pattern: pattern},
		task:      t, terminal: term, leftover: leftover, timer: time.NewTimer(busyInterval), interval: busyInterval, events: -1,
	}
}

// activity receives when output or input needs attention before the next look.
// During a flood it is nil, since a look is due soon anyway.
func (m *monitor) activity() <-chan struct{} {
	if stage := m.task.running(); m.interval == busyInterval && stage.prompt == nil && !stage.watching {
		return nil
	}
	return m.task.output.activity
}

// noteActivity ends the prompt or the watching if something has happened since it began.
func (m *monitor) noteActivity() {
	if m.task.output.eventCount() != m.events {
		m.endPrompt()
		m.endWatching()
		m.lookSoon()
	}
}

// lookSoon brings the next look forward.
func (m *monitor) lookSoon() {
	if m.interval > busyInterval {
		m.interval = busyInterval
		m.timer.Reset(busyInterval)
	}
}

// look brings the task up to date and sets the timer for the next look. It
// returns what it saw of the processes, if it looked at them.
func (m *monitor) look() (seen pty.Activity) {
	if screen := m.task.output.screenState(); screen.events != m.events {
		seen = m.lookAtBusy(screen)
		m.interval = busyInterval
	} else {
		seen = m.lookAtQuiet(screen)
		m.interval = min(2*m.interval, idleInterval)
	}
	if m.textDue && m.textIsOld() {
		m.publishText()
	}
	m.touch()
	m.schedule()
	return seen
}

// lookAtBusy follows output or input. Such a task waits for nothing, so its
// processes matter only for their ports, or to notice that leftovers have left.
func (m *monitor) lookAtBusy(screen screenState) (seen pty.Activity) {
	m.events, m.quietSince = screen.events, time.Now()
	m.textDue = m.textDue || screen.events > 0
	m.lastLine = sync.OnceValue(m.task.output.lastLine)
	m.question = sync.OnceValue(m.task.output.question)
	m.endPrompt()
	m.endWatching()
	if screen.events > 0 || m.leftover {
		m.readText()
	}
	if m.wantsPortsWhileBusy() || m.leftover && m.textIsOld() {
		seen = m.terminal.Observe()
		m.readPorts(seen, false)
	}
	return seen
}

// lookAtQuiet settles readiness first, since a server is judged differently.
func (m *monitor) lookAtQuiet(screen screenState) pty.Activity {
	seen := m.terminal.Observe()
	m.readPorts(seen, seen.Reading && m.task.running().prompt == nil && m.portsAt.Before(m.quietSince))
	m.judgePrompt(seen, screen)
	m.judgeWatching(seen, screen)
	return seen
}

// whileUnchanged changes the stage unless output or input has overtaken the look at the screen.
func (m *monitor) whileUnchanged(screen screenState, change func(*running)) {
	m.task.updateRunning(func(stage *running) {
		if m.task.output.eventCount() == screen.events {
			change(stage)
		}
	})
}

func (m *monitor) schedule() {
	if m.textDue || m.portsDue {
		m.interval = min(m.interval, 2*busyInterval)
	}
	wait := m.interval
	if wait == idleInterval {
		// Idle tasks look together, and so share one wake-up and one scan.
		wait -= time.Duration(time.Now().UnixNano()) % idleInterval
	}
	m.timer.Reset(wait)
}

// touch leaves a sign of life, so that a quiet task has its duration after a
// crash, to within about a second or a tenth.
func (m *monitor) touch() {
	now := time.Now()
	if now.Sub(m.touchedAt) > max(time.Second, m.task.Snapshot().Elapsed(now)/10) {
		store.Touch(m.task.folder)
		m.touchedAt = now
	}
}

func (m *monitor) textIsOld() bool { return time.Since(m.textAt) >= textInterval }

func (m *monitor) publishText() {
	m.task.output.checkpoint()
	line := m.task.output.lastLine()
	m.task.updateRunning(func(stage *running) { stage.lastLine = line })
	m.textDue, m.textAt = false, time.Now()
}

func (o *output) lastLine() string { return strings.Join(o.view().Last(1), "") }
