package tasks

import (
	"context"
	"time"

	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/store"
)

// peerInterval is how often the other servers of the workspace are checked on.
const peerInterval = 500 * time.Millisecond

// The size that the terminal view of an adopted task is given.
const adoptedCols, adoptedRows = 120, 40

// recovery is guarded by the manager's starting lock.
type recovery struct {
	namedAll bool   // a client has listed all chats
	peers    string // the store's, when the named chats were last looked at
}

// name takes over the stored tasks of a chat that a client has named, or with
// "" of all chats, from servers that are gone; and later as others go.
func (m *Manager) name(chatID string) {
	if m.store == nil {
		return
	}
	m.starting.Lock()
	defer m.starting.Unlock()
	m.catchUp()
	m.mu.Lock()
	_, known := m.chats[chatID]
	m.mu.Unlock()
	if known || m.namedAll {
		return
	}
	if m.namedAll = chatID == ""; !m.namedAll {
		m.openChat(chatID, "")
	}
	m.adopt(chatID)
}

func (m *Manager) watchPeers(ctx context.Context) {
	ticker := time.NewTicker(peerInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			m.starting.Lock()
			m.catchUp()
			m.starting.Unlock()
		case <-ctx.Done():
			return
		}
	}
}

// catchUp looks at the named chats again if a server has come or gone.
func (m *Manager) catchUp() {
	peers := m.store.Peers()
	if peers == m.peers {
		return
	}
	m.peers = peers
	if m.namedAll {
		m.adopt("")
		return
	}
	m.adopt(m.ChatIDs()...)
}

func (m *Manager) adopt(chatIDs ...string) {
	grown := map[string]bool{}
	take := func(entry store.Entry) {
		m.take(entry)
		grown[entry.Record.ChatID] = true
	}
	for _, chatID := range chatIDs {
		held := m.tasksOf(chatID)
		if chatID == "" {
			held = m.all()
		}
		known := byFolder(held)
		m.warn(m.store.Adopt(chatID, func(folder string) bool { return known[folder] != nil }, take))
	}
	for chatID := range grown {
		m.trim(chatID)
	}
}

func byFolder(tasks []*Task) map[string]*Task {
	index := make(map[string]*Task, len(tasks))
	for _, t := range tasks {
		index[t.folder] = t
	}
	return index
}

// take makes a stored task this manager's, unless it has expired.
func (m *Manager) take(entry store.Entry) {
	s := restore(entry)
	if s.expired(time.Now()) {
		m.warn(store.Remove(entry.Folder))
		return
	}
	// Two servers can each have let a client choose the same id.
	for _, err := m.Find(s.ID); err == nil; _, err = m.Find(s.ID) {
		s.ID = NewID()
	}
	t := &Task{
		manager: m, id: s.ID, folder: entry.Folder, chatTitle: entry.Record.ChatTitle,
		chat:   m.openChat(s.ChatID, entry.Record.ChatTitle),
		output: &output{log: linelog.Open(entry.Folder), cols: adoptedCols, rows: adoptedRows},
	}
	if entry.Record.Outcome == nil {
		s.Outcome.LastLines = t.output.view().Last(tooltipLines)
	}
	t.state.Store(s)
	t.save(s)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.enlist(t)
}
