package tasks

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

const (
	// A task is looked at every busyInterval while it prints, then ever more
	// rarely. idleInterval still reports a prompt within a second.
	busyInterval = 50 * time.Millisecond
	idleInterval = 700 * time.Millisecond
	// textInterval is the least time between two last lines, or two checkpoints.
	textInterval = 500 * time.Millisecond
	// portInterval is the least time between two looks at a busy task's ports.
	portInterval = 200 * time.Millisecond
	// listenerQuiet is how long a program that only listens must have been
	// silent to count as waiting; a spinner's frames come faster.
	listenerQuiet = 300 * time.Millisecond

	maxPromptBytes = 1000
)

// monitor keeps a working task's phase and last line true. It runs on the
// runner's goroutine.
type monitor struct {
	task    *Task
	pattern *regexp.Regexp
	timer   *time.Timer

	interval   time.Duration
	events     int // the output's count at the last look
	quietSince time.Time
	prompts    int

	matchedTo linelog.Cursor
	printed   addresses
	portsDue  bool
	portsAt   time.Time

	textDue bool
	textAt  time.Time
}

func newMonitor(t *Task, pattern *regexp.Regexp) *monitor {
	return &monitor{task: t, pattern: pattern, timer: time.NewTimer(busyInterval), interval: busyInterval, quietSince: time.Now(), events: -1}
}

// activity receives when output or input needs attention before the next look.
// During a flood it is nil, since a look is due soon anyway.
func (m *monitor) activity() <-chan struct{} {
	if m.interval == busyInterval && m.task.state.Load().Prompt == nil {
		return nil
	}
	return m.task.output.activity
}

// wake ends the prompt if something has happened since it began.
func (m *monitor) wake() {
	if m.task.output.eventCount() != m.events {
		m.task.update(func(s *state) { s.Prompt = nil })
		m.hurry()
	}
}

// hurry brings the next look forward.
func (m *monitor) hurry() {
	if m.interval > busyInterval {
		m.interval = busyInterval
		m.timer.Reset(busyInterval)
	}
}

// look brings the task up to date and sets the timer for the next look. It
// returns what it saw of the processes, if it looked at them.
func (m *monitor) look() (seen pty.Activity) {
	now := time.Now()
	screen := m.task.output.glance()
	changed := screen.events != m.events
	if changed {
		m.events, m.quietSince = screen.events, now
		m.textDue = m.textDue || screen.events > 0
		m.task.update(func(s *state) { s.Prompt = nil })
		m.readText()
	}
	portsMayBeRead := len(m.printed) > 0 && now.Sub(m.portsAt) >= portInterval
	if !changed || portsMayBeRead || m.task.leftover && now.Sub(m.textAt) >= textInterval {
		seen = m.task.terminal.Observe()
	}
	m.portsDue = len(m.printed) > 0 && (m.portsDue || changed || seen.Stirred)
	if m.portsDue && portsMayBeRead {
		m.portsDue, m.portsAt = false, now
		m.readPorts()
	}
	if !changed {
		m.judge(seen, screen, now.Sub(m.quietSince))
	}
	if m.textDue && now.Sub(m.textAt) >= textInterval {
		m.task.output.checkpoint()
		line := m.lastLine()
		m.task.update(func(s *state) { s.LastLine = line })
		m.textDue, m.textAt = false, time.Now()
	}
	m.schedule(changed)
	return seen
}

func (m *monitor) schedule(changed bool) {
	switch {
	case changed:
		m.interval = busyInterval
	case m.textDue || m.portsDue:
		m.interval = 2 * busyInterval
	default:
		m.interval = min(2*m.interval, idleInterval)
	}
	wait := m.interval
	if wait == idleInterval {
		// Idle tasks look together, and so share one wake-up and one scan.
		wait -= time.Duration(time.Now().UnixNano()) % idleInterval
	}
	m.timer.Reset(wait)
}

// readText looks in new output for signs of readiness.
func (m *monitor) readText() {
	s := m.task.state.Load()
	if s.URL == "" {
		m.printed = m.task.output.printedAddresses()
	}
	if m.pattern == nil || !s.ready && !m.patternMatched() {
		return
	}
	url := s.URL
	if len(m.printed) > 0 {
		url, m.printed = m.printed[0].url, nil
	}
	m.task.update(func(s *state) { s.ready, s.URL = true, url })
}

// patternMatched reports whether a line since the last call matches the ready pattern.
func (m *monitor) patternMatched() bool {
	view, since := m.task.output.view(), m.matchedTo
	m.matchedTo = view.End()
	return view.Match(since, m.pattern)
}

func (m *monitor) readPorts() {
	if m.pattern != nil {
		return
	}
	if url := m.printed.listenedOn(m.task.terminal.Ports()); url != "" {
		m.printed = nil
		m.task.update(func(s *state) { s.ready, s.URL = true, url })
	}
}

// judge opens or ends the prompt of a task that has been quiet since the last look.
func (m *monitor) judge(seen pty.Activity, screen glance, quiet time.Duration) {
	current := m.task.state.Load()
	// A server that reads keys or waits for end-of-file has asked nothing.
	reads := seen.Reading && (screen.unfinished || !current.ready && !m.portsDue)
	listens := seen.Listening && screen.unfinished
	// Echo may stay off for a moment after the answer.
	hides := seen.Hidden && (seen.Listening || !screen.answered)
	waiting := reads || (listens || hides) && quiet >= listenerQuiet
	var prompt *Prompt
	switch {
	case !waiting:
	case current.Prompt != nil && current.Prompt.Secret == seen.Hidden:
		return
	default:
		m.prompts++
		prompt = &Prompt{ID: m.task.id + "-" + strconv.Itoa(m.prompts), Text: m.question(screen), Secret: seen.Hidden}
	}
	m.task.update(func(s *state) {
		// Input since the look has answered the question already.
		if m.task.output.eventCount() == screen.events {
			s.Prompt = prompt
		}
	})
}

// question is the cursor's line or, if that is blank, the last line printed.
func (m *monitor) question(screen glance) string {
	text := m.task.output.mask(screen.cursorLine)
	if text == "" {
		text = m.lastLine()
	}
	return strings.ToValidUTF8(strings.TrimSpace(text[max(len(text)-maxPromptBytes, 0):]), "")
}

func (m *monitor) lastLine() string {
	return strings.Join(m.task.output.view().Last(1), "")
}
