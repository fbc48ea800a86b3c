package tasks

import (
	"context"
	"log/slog"
	"sync"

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
}

// Manager owns the tasks of one workspace. It holds no client's settings, and
// is safe for concurrent use.
//
// A method that names a chat first adopts it, as Adopt does but without a
// context or an error.
type Manager struct {
	log *slog.Logger

	registry  *registry // which tasks and chats there are
	terminals launcher
	leases    *leaseTable // hands results out, once
	storage   *storage    // keeps the records on disk
	recovery  *recovery   // finds the tasks of servers that are gone
	retention *retention  // forgets old tasks

	workers     sync.WaitGroup
	stopWorkers context.CancelFunc
}

// NewManager returns a manager without tasks. It reads a chat's stored tasks
// when the chat is first named.
func NewManager(config Config) *Manager { return newManager(config, newPtyLauncher()) }

func newManager(config Config, terminals launcher) *Manager {
	disk, err := store.Open(config.StateDir, config.Workspace, config.Log)
	m := &Manager{log: config.Log, terminals: terminals, registry: newRegistry(), storage: newStorage(disk, config.StorageFailed)}
	m.storage.warn(err)
	m.leases = &leaseTable{registry: m.registry, byID: map[string]*Lease{}}
	m.recovery = &recovery{manager: m, store: disk, followed: map[string]string{}}
	m.retention = &retention{registry: m.registry, store: disk, sweepDue: make(chan struct{}, 1)}

	ctx, stop := context.WithCancel(context.Background())
	m.stopWorkers = stop
	m.workers.Go(func() { m.storage.flushRegularly(ctx) })
	m.workers.Go(func() { m.recovery.watchPeers(ctx) })
	m.workers.Go(func() { m.retention.sweepRegularly(ctx) })
	return m
}

// Interrupt ends every working task as interrupted and refuses new ones. It
// returns once their processes are gone. Repeating it is harmless.
func (m *Manager) Interrupt() {
	m.registry.refuseNewTasks()
	for _, t := range m.registry.all() {
		t.stop(ReasonInterrupted)
	}
	m.registry.live.Wait()
}

// Close interrupts the tasks and leaves the stored ones to the next manager.
// Call it once, after the last Reading is done.
func (m *Manager) Close() {
	m.Interrupt()
	m.terminals.Close()
	m.leases.releaseWhere(func(*Lease) bool { return true })
	m.stopWorkers()
	m.workers.Wait()
	m.storage.close()
}

// Busy reports whether any task is working.
func (m *Manager) Busy() bool { return m.registry.busy() }

// Subscribe has changed called whenever a chat's chips change, until the
// returned function is called. changed runs under the manager's lock: it must
// only take note, and fetch the chips later.
func (m *Manager) Subscribe(changed func(chatID string)) (unsubscribe func()) {
	return m.registry.subscribe(subscriber{chipsChanged: changed})
}
