package tasks

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/chipd/chipd/tasks/internal/store"
)

// Config says where a Manager stores its tasks and whom it tells of trouble.
type Config struct {
	StateDir  string
	Workspace string
	Log       *slog.Logger
	// StorageFailed is called at most once, and must not block. Tasks carry on
	// from memory.
	StorageFailed func(error)
}

// Manager owns the tasks of one workspace. It holds no client's settings, and
// is safe for concurrent use.
type Manager struct {
	config  Config
	store   *store.Store // nil if it could not be opened
	warned  sync.Once
	runners sync.WaitGroup // one for each working task
	chores  sync.WaitGroup
	dismiss context.CancelFunc // ends the chores

	retention
	recovery

	starting sync.Mutex // held through a start, so that its checks stay true

	mu          sync.Mutex
	tasks       map[string]*Task
	chats       map[string]*chat
	working     int
	revision    int64
	subscribers map[*func(chatID string)]struct{}
	stopped     bool
}

// NewManager returns a manager without tasks. It reads a chat's stored tasks
// when the chat is first named.
func NewManager(config Config) *Manager {
	ctx, dismiss := context.WithCancel(context.Background())
	m := &Manager{
		config:      config,
		dismiss:     dismiss,
		retention:   retention{sweepDue: make(chan struct{}, 1)},
		tasks:       map[string]*Task{},
		chats:       map[string]*chat{},
		subscribers: map[*func(string)]struct{}{},
	}
	opened, err := store.Open(config.StateDir, config.Workspace, config.Log)
	if err != nil {
		m.warn(err)
	} else {
		m.store = opened
		m.chores.Go(func() { m.watchPeers(ctx) })
	}
	m.chores.Go(func() { m.sweepRegularly(ctx) })
	return m
}

// Interrupt ends every working task as interrupted and refuses new ones. It
// returns once their processes are gone. Repeating it is harmless.
func (m *Manager) Interrupt() {
	m.starting.Lock()
	m.mu.Lock()
	m.stopped = true
	m.mu.Unlock()
	m.starting.Unlock()
	for _, t := range m.all() {
		t.stop(ReasonInterrupted)
	}
	m.runners.Wait()
}

// Close interrupts the tasks and leaves the stored ones to the next manager.
// Call it once, after the last Reading is done.
func (m *Manager) Close() {
	m.Interrupt()
	m.dismiss()
	m.chores.Wait()
	if m.store != nil {
		m.store.Close()
	}
}

// warn reports the first failure to store; nil is none.
func (m *Manager) warn(err error) {
	if err != nil {
		m.warned.Do(func() { m.config.StorageFailed(err) })
	}
}

// Find returns the task with the id.
func (m *Manager) Find(id string) (*Task, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if t, ok := m.tasks[id]; ok {
		return t, nil
	}
	return nil, fmt.Errorf("%w: %.200q", ErrNoSuchTask, id)
}

// FindIn returns the task with the id, if it is the chat's.
func (m *Manager) FindIn(chatID, id string) (*Task, error) {
	m.name(chatID)
	if t, err := m.Find(id); err == nil && t.chat.id == chatID {
		return t, nil
	}
	return nil, fmt.Errorf("%w in this chat: %.200q", ErrNoSuchTask, id)
}

// List returns the chat's tasks, or with "" those of all chats, oldest first.
func (m *Manager) List(chatID string) []Snapshot {
	m.name(chatID)
	tasks := m.tasksOf(chatID)
	if chatID == "" {
		tasks = m.all()
		slices.SortFunc(tasks, byAge)
	}
	snapshots := make([]Snapshot, len(tasks))
	for i, t := range tasks {
		snapshots[i] = t.Snapshot()
	}
	return snapshots
}

// Busy reports whether any task is working.
func (m *Manager) Busy() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.working > 0
}

// Subscribe has changed called whenever a chat's chips change, until the
// returned function is called. changed runs under the manager's lock: it must
// only take note, and fetch the chips later.
func (m *Manager) Subscribe(changed func(chatID string)) (unsubscribe func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.subscribers[&changed] = struct{}{}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.subscribers, &changed)
	}
}

// publish makes next the task's state, together with the chat's new revision.
func (m *Manager) publish(t *Task, old, next *state) {
	m.mu.Lock()
	defer m.mu.Unlock()
	t.state.Store(next)
	if !finished(old) && finished(next) {
		m.working--
	}
	was, is := old.chip == chipShown, next.chip == chipShown
	if m.holds(t) && (was != is || is && old.Snapshot != next.Snapshot || next.wakeDue() && !old.wakeDue()) {
		m.announce(t.chat)
	}
}

// announce needs m.mu.
func (m *Manager) announce(c *chat) {
	m.revision++
	c.revision = m.revision
	for changed := range m.subscribers {
		(*changed)(c.id)
	}
}

// holds reports whether the task has not been forgotten. It needs m.mu.
func (m *Manager) holds(t *Task) bool { return m.tasks[t.id] == t }

// enlist makes a task known. It needs m.mu.
func (m *Manager) enlist(t *Task) {
	m.tasks[t.id] = t
	at, _ := slices.BinarySearchFunc(t.chat.tasks, t, byAge)
	t.chat.tasks = slices.Insert(t.chat.tasks, at, t)
	s := t.state.Load()
	if !finished(s) {
		m.working++
	}
	if s.chip == chipShown {
		m.announce(t.chat)
	}
}

func (m *Manager) all() []*Task {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.tasks))
}

func byAge(a, b *Task) int { return a.state.Load().StartedAt.Compare(b.state.Load().StartedAt) }
