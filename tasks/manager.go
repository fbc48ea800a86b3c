package tasks

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/chipd/chipd/tasks/internal/store"
)

// Config says where a Manager stores its tasks and whom it tells of trouble.
type Config struct {
	StateDir  string
	Workspace string
	Log       *slog.Logger
	// StorageFailed is called at most once, and must not block. Tasks carry on
	// from memory, and are stored once that works again.
	StorageFailed func(error)
	// Group is nil for a manager that has its process to itself.
	Group *Group
}

// Group is what the managers of one process share. The zero value is ready.
type Group struct {
	revision atomic.Int64
	working  atomic.Int64
}

// NextRevision returns a Chat.Revision that is above all so far, and below all to come.
func (g *Group) NextRevision() int64 { return g.revision.Add(1) }

// StoredWorkspaces returns the workspaces that have tasks in the state folder:
// in the chat, or with "" in any. It reads the disk.
func StoredWorkspaces(stateDir, chatID string) []string { return store.Workspaces(stateDir, chatID) }

// Manager owns the tasks of one workspace. It holds no client's settings, and
// is safe for concurrent use.
//
// A method that names a chat first adopts it, as Adopt does but without a
// context or an error.
type Manager struct {
	log     *slog.Logger
	grouped bool

	registry  *registry // which tasks and chats there are
	terminals launcher
	leases    *leaseTable // hands results out, once
	storage   *storage    // keeps the records on disk
	recovery  *recovery   // finds the tasks of servers that are gone
	retention *retention  // forgets old tasks

	problemsShown chan struct{} // receives when an editor gets some

	workers     sync.WaitGroup
	stopWorkers context.CancelFunc
}

// NewManager returns a manager without tasks. It reads a chat's stored tasks
// when the chat is first named.
func NewManager(config Config) *Manager { return newManager(config, newPtyLauncher()) }

func newManager(config Config, terminals launcher) *Manager {
	disk, err := store.Open(config.StateDir, config.Workspace, config.Log)
	m := &Manager{
		log: config.Log, grouped: config.Group != nil, terminals: terminals,
		registry: newRegistry(cmp.Or(config.Group, new(Group))), storage: newStorage(disk, config.StorageFailed),
		problemsShown: make(chan struct{}, 1),
	}
	m.storage.warn(err)
	m.leases = &leaseTable{registry: m.registry, byID: map[string]*Lease{}}
	m.recovery = &recovery{manager: m, store: disk, followed: map[string]string{}}
	m.retention = &retention{registry: m.registry, store: disk, sweepDue: make(chan struct{}, 1)}

	ctx, stop := context.WithCancel(context.Background())
	m.stopWorkers = stop
	m.workers.Go(func() { m.storage.flushRegularly(ctx) })
	m.workers.Go(func() { m.recovery.watchPeers(ctx) })
	m.workers.Go(func() { m.retention.sweepRegularly(ctx) })
	m.workers.Go(func() { m.recheckProblems(ctx) })
	return m
}

// Interrupt ends every working task as interrupted and refuses new ones. It
// returns once their processes are gone. Repeating it is harmless.
func (m *Manager) Interrupt() {
	m.registry.refuseNewTasks()
	m.InterruptWorking()
	m.registry.live.Wait()
}

// InterruptWorking ends the tasks that work now as interrupted, with what they have
// just left running. It returns once their processes are gone.
func (m *Manager) InterruptWorking() {
	for working := m.Working(); len(working) > 0; {
		for _, t := range working {
			t.stop(ReasonInterrupted)
		}
		var leftovers []*Task
		for _, t := range working {
			t.await(nil, (*state).finished)
			if leftover := m.registry.find(t.Snapshot().Outcome.LeftoverID); leftover != nil {
				leftovers = append(leftovers, leftover)
			}
		}
		working = leftovers
	}
}

// Close interrupts the tasks and leaves the stored ones to the next manager.
// Call it once. What a Reading delivers afterwards is not stored.
func (m *Manager) Close() {
	m.Interrupt()
	m.terminals.Close()
	m.leases.releaseWhere(func(*Lease) bool { return true })
	m.stopWorkers()
	m.workers.Wait()
	m.storage.close()
}

// HasTask reports whether the id is taken. It never blocks.
func (m *Manager) HasTask(id string) bool { return m.registry.find(id) != nil }

// Working returns the tasks that have not finished, in no order.
func (m *Manager) Working() []*Task {
	return slices.DeleteFunc(m.registry.all(), func(t *Task) bool { return t.state.Load().finished() })
}

// Kept reports whether a task works whose Spec has Keep.
func (m *Manager) Kept() bool {
	return slices.ContainsFunc(m.Working(), func(t *Task) bool { return t.keep })
}

// capacity returns how many of this manager's tasks can work at once. In a group it
// leaves a quarter of what the others have left, so that one workspace starves no other.
func (m *Manager) capacity() int {
	if !m.grouped {
		return workingCapacity()
	}
	free := workingCapacity() - m.registry.workingElsewhere()
	return free - free/4
}

// Subscribe has changed called whenever a chat's chips change, until the
// returned function is called. changed runs under the manager's lock: it must
// only take note, and fetch the chips later.
func (m *Manager) Subscribe(changed func(chatID string)) (unsubscribe func()) {
	return m.registry.subscribe(subscriber{chipsChanged: changed})
}
