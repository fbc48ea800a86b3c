package tasks

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/chipd/chipd/pty"
)

// The limits on tasks.
const (
	MaxCommandBytes = 1 << 20
	MaxInputBytes   = pty.MaxInput
	MaxWorking      = 256
	MaxChips        = 256 // per chat
)

// Spec says what to start. None of its strings may hold a NUL.
type Spec struct {
	ID        string
	ChatID    string
	ChatTitle string
	Origin    int // the client that asks; see ClaimWakes

	Command      string
	Intent       string
	Background   bool // also implied by a command that ends in the & operator
	Delivery     Delivery
	Timeout      time.Duration // zero is none
	ReadyPattern *regexp.Regexp

	Shell      string // a path
	Dir        string // absolute
	Env        []string
	Cols, Rows int
	Grace      time.Duration
}

// Start launches a task and returns the reading that will answer the request.
// The task is stored and listed when Start returns.
func (m *Manager) Start(spec Spec) (*Reading, error) {
	if len(spec.Command) > MaxCommandBytes {
		return nil, fmt.Errorf("%w: the command has %d bytes, and at most %d are allowed", ErrLimit, len(spec.Command), MaxCommandBytes)
	}
	script, ampersand := withoutAmpersand(spec.Command)
	spec.Background = spec.Background || ampersand
	m.name(spec.ChatID)

	m.starting.Lock()
	defer m.starting.Unlock()
	if err := m.admit(spec); err != nil {
		return nil, err
	}
	t := m.newTask(spec, m.openChat(spec.ChatID, spec.ChatTitle))
	startedAt := time.Now()
	terminal, err := pty.Start(pty.Command{
		Shell: spec.Shell, Script: script, Dir: spec.Dir, Env: spec.Env, Cols: spec.Cols, Rows: spec.Rows, Grace: spec.Grace,
	}, t.sink)
	if err != nil {
		t.erase()
		return nil, fmt.Errorf("%w: %w", ErrLaunch, err)
	}
	first := t.begin(spec, terminal, startedAt)
	first.owed, first.unanswered = 1, true
	t.save(first)
	m.mu.Lock()
	m.enlist(t)
	m.mu.Unlock()
	m.trim(spec.ChatID)
	m.runners.Go(newRunner(t, spec, startedAt).run)
	return &Reading{task: t, launched: first, query: Query{Consume: true}}, nil
}

// NewID returns a random task id.
func NewID() string { return "t" + strings.ToLower(rand.Text()[:9]) }

func (m *Manager) admit(spec Spec) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch _, taken := m.tasks[spec.ID]; {
	case m.stopped:
		return fmt.Errorf("%w: the server is stopping", ErrLaunch)
	case taken:
		return fmt.Errorf("%w: taskId %q is in use", ErrInvalid, spec.ID)
	case m.working >= MaxWorking:
		return fmt.Errorf("%w: %d tasks are working; wait for one or cancel one", ErrLimit, m.working)
	case spec.Background && m.chats[spec.ChatID].lastingChips() >= MaxChips:
		return fmt.Errorf("%w: the chat has %d chips that are working or pending; commit, dismiss or cancel some", ErrLimit, MaxChips)
	}
	return nil
}

// lastingChips counts the chips that cannot fall off; c may be nil.
func (c *chat) lastingChips() (n int) {
	if c == nil {
		return 0
	}
	for _, t := range c.tasks {
		if s := t.state.Load(); s.chip == chipShown && !s.spent() {
			n++
		}
	}
	return n
}

// newTask prepares a task to take output. It has no state until begin.
func (m *Manager) newTask(spec Spec, c *chat) *Task {
	t := &Task{manager: m, id: spec.ID, chat: c, origin: spec.Origin, chatTitle: spec.ChatTitle, grace: spec.Grace, stopRequest: make(chan struct{})}
	if m.store != nil {
		folder, err := m.store.NewFolder(c.id)
		if m.warn(err); err == nil {
			t.folder = folder
		}
	}
	t.output = newOutput(spec, t.folder, m.warn)
	return t
}

// begin sets the first state, which the caller may adjust until it enlists the task.
func (t *Task) begin(spec Spec, terminal *pty.Terminal, at time.Time) *state {
	first := &state{
		Snapshot: Snapshot{
			ID: spec.ID, ChatID: spec.ChatID, Dir: spec.Dir, Delivery: spec.Delivery,
			Command: t.output.mask(spec.Command), Intent: t.output.mask(spec.Intent),
			Backgrounded: spec.Background, PID: terminal.PID(), StartedAt: at.Round(0),
		},
		replaced: make(chan struct{}),
	}
	if spec.Background {
		first.show()
	}
	first.derive()
	t.terminal = terminal
	t.state.Store(first)
	return first
}
