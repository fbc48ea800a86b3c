package tasks

import (
	"regexp"
	"strings"
	"time"

	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/guess"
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
// look, and its guesser what a look means. It runs on the runner's goroutine.
type monitor struct {
	task     *Task
	terminal terminal
	guesser  *guess.Guesser
	leftover bool // the task ends when its terminal is vacant
	timer    *time.Timer

	interval  time.Duration
	events    int // the output's count at the last look
	textDue   bool
	textAt    time.Time
	touchedAt time.Time
}

func newMonitor(t *Task, term terminal, pattern *regexp.Regexp, leftover bool) *monitor {
	guesser := guess.New(guess.Command{
		System: term, ID: t.id, ReadyPattern: pattern,
		Text: t.output.view, Question: t.output.question, Addresses: t.output.printedAddresses,
		Ending: func() bool { return t.state.Load().ending() },
	})
	return &monitor{
		task: t, terminal: term, guesser: guesser, leftover: leftover,
		timer: time.NewTimer(busyInterval), interval: busyInterval, events: -1,
	}
}

// activity receives when output or input needs attention before the next look.
// During a flood it is nil, since a look is due soon anyway.
func (m *monitor) activity() <-chan struct{} {
	if m.interval == busyInterval && m.guesser.Prompt == nil && !m.guesser.Watching {
		return nil
	}
	return m.task.output.activity
}

// noteActivity ends the prompt or the watching if something has happened since it began.
func (m *monitor) noteActivity() {
	if m.task.output.eventCount() != m.events {
		m.publishGuess()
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
	if screen := m.task.output.screenState(); screen.Events != m.events {
		m.events, m.textDue, m.interval = screen.Events, m.textDue || screen.Events > 0, busyInterval
		seen = m.guesser.LookAtBusy(screen, m.leftover && m.textIsOld())
	} else {
		m.interval = min(2*m.interval, idleInterval)
		seen = m.guesser.LookAtQuiet(screen)
	}
	if m.textDue && (m.textIsOld() || m.guesser.Prompt != nil) { // a prompt never shows before its line
		m.publishText()
	}
	m.publishGuess()
	m.touch()
	m.schedule()
	return seen
}

// publishGuess gives the task what the guesser has found. It leaves out a prompt or
// watching that output or input has overtaken since the last look.
func (m *monitor) publishGuess() {
	g, shown := m.guesser, m.task.state.Load().running().guess
	if g.Prompt != nil && g.Prompt != shown.Prompt {
		m.terminal.Redirect(m.task.sink) // the question may still be on its way, and is then judged at the next look
	}
	if g.Watching && !shown.Watching {
		m.task.markIdle(m.events)
	}
	m.task.update(func(s *state) {
		if m.task.output.eventCount() != m.events {
			g.Stirred()
		}
		s.changeRunning(func(stage *running) { stage.guess, s.url = g.State, g.URL })
		if stage := s.running(); stage.guess.Prompt != nil && stage.spec.Exec != nil {
			s.delivery.showChip() // no reply tells of the question
		}
	})
}

func (m *monitor) schedule() {
	if m.textDue || m.guesser.Undecided() {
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
	view := m.task.output.view()
	line := strings.Join(view.Last(1), "")
	lines, _ := view.Lines()
	m.task.update(func(s *state) { s.changeProcess(func(p *process) { p.lastLine, p.lines = line, lines }) })
	m.textDue, m.textAt = false, time.Now()
}
