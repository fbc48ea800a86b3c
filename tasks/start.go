package tasks

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/pty"
)

// The limits on tasks.
const (
	MaxCommandBytes = 1 << 20
	MaxInputBytes   = pty.MaxInput
	MaxWorking      = 256
	MaxChips        = 256 // per chat

	// maxLasting is how many working and pending tasks make a chat refuse even a
	// start that may well need no chip.
	maxLasting = 2 * MaxChips
)

// Spec says what to start. None of its strings may hold a NUL.
type Spec struct {
	ID        string
	ChatID    string
	ChatTitle string
	Origin    int  // the client that asks; see ClaimWakes
	ByModel   bool // a tool call asks, not a person
	Keep      bool // see Manager.Kept

	Command      string
	Intent       string
	Background   bool // also implied by a command that ends in the & operator
	Unawaited    bool // the reply will not wait, so the task is sure to need a chip
	Delivery     Delivery
	Timeout      time.Duration // zero is none
	ReadyPattern *regexp.Regexp

	Shell      string // a path
	Dir        string // absolute
	Env        []string
	Umask      *int // nil for the server's own
	Pipes      bool // in place of a terminal, with no input
	Carry      Carry
	Carried    Carried // from CarryOn; its directory and its exported variables must be in Dir and Env
	Cols, Rows int
	Grace      time.Duration
	Sandbox    *sandbox.Profile // nil runs it unconfined
	Exec       *Exec            // see Manager.Run
	Grants     []string         // names what it has beyond the default sandbox
}

// NewID returns a random task id.
func NewID() string { return "t" + strings.ToLower(rand.Text()[:9]) }

// Create makes a task without a process, and returns the reading that will
// answer the request. The task can be found and cancelled at once, but is listed
// only after that, Launch or AskToLaunch, one of which must follow. Create does not adopt the chat.
func (m *Manager) Create(spec Spec) (*Reading, error) {
	if len(spec.Command) > MaxCommandBytes {
		return nil, fmt.Errorf("%w: the command has %d bytes, and at most %d are allowed", ErrLimit, len(spec.Command), MaxCommandBytes)
	}
	_, ampersand := withoutAmpersand(spec.Command)
	spec.Background = spec.Background || ampersand
	capacity := m.capacity()
	t, err := m.create(spec, startReply, func(current load) error { return admit(spec, current, capacity) })
	if err != nil {
		return nil, err
	}
	return &Reading{task: t, query: Query{Consume: true}, starts: true, readyByPattern: spec.ReadyPattern != nil, hold: startReply}, nil
}

func admit(spec Spec, current load, capacity int) error {
	lasting := count(current.chat, func(s *state) bool { return !s.finished() || s.hasChip() && s.delivery.undelivered() })
	needsChip := spec.Background || spec.Unawaited
	switch {
	case current.working >= MaxWorking:
		return fmt.Errorf("%w: %d tasks are working; wait for one or cancel one", ErrLimit, current.working)
	case current.working >= capacity:
		return fmt.Errorf("%w: %d tasks are working, which is all that the limit on open files (ulimit -n) allows; wait for one or cancel one", ErrLimit, current.working)
	case lasting >= maxLasting, lasting >= MaxChips && needsChip:
		return fmt.Errorf("%w: the chat has %d chips that are working or pending; commit, dismiss or cancel some", ErrLimit, lasting)
	}
	return nil
}

// create returns a task in the stage created. admit runs under the registry's lock.
func (m *Manager) create(spec Spec, reply replyKind, admit func(load) error) (*Task, error) {
	t := &Task{
		manager: m, id: spec.ID, chatID: spec.ChatID, chatTitle: spec.ChatTitle, folder: m.storage.newFolder(spec.ChatID),
		origin: spec.Origin, grace: spec.Grace, byModel: spec.ByModel, keep: spec.Keep, piped: spec.Pipes,
	}
	forOutput := spec
	forOutput.Env = t.toMask(spec.Env)
	t.output = newOutput(forOutput, t.folder, m.storage.warn)
	first := state{
		facts: facts{
			id: spec.ID, chatID: spec.ChatID, command: t.output.mask(spec.Command), dir: spec.Dir, intent: t.output.mask(spec.Intent),
			backgrounded: spec.Background, startedAt: time.Now().Round(0),
		},
		stage:    created{&spec},
		delivery: delivery{mode: spec.Delivery},
	}
	first.delivery.beginReply(reply)
	if spec.Background {
		first.delivery.showChip()
	}
	t.setFirstState(first)
	if err := m.registry.addNew(t, admit); err != nil {
		t.deleteFiles()
		return nil, err
	}
	return t, nil
}
