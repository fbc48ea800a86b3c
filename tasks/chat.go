package tasks

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

// maxChats is how many chats are remembered before those without tasks are let go.
const maxChats = 4096

// lastReplyPatience is how long a closed chat's log is kept for a reply that is
// still being written.
const lastReplyPatience = time.Second

// chat is guarded by the manager's lock, but for its id.
type chat struct {
	id       string
	title    string
	revision int64
	tasks    []*Task // oldest first
}

// Chat is a chat's chips at one instant.
type Chat struct {
	ID       string
	Title    string
	Revision int64      // grows with each change, over the manager's life
	Chips    []Snapshot // oldest first
}

// Chats returns the chat, even if it is empty, or with "" all that have chips,
// the one with the oldest chip first.
func (m *Manager) Chats(chatID string) []Chat {
	m.name(chatID)
	if chatID != "" {
		return []Chat{m.Chat(chatID)}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var chats []Chat
	for _, c := range m.chats {
		if snapshot := c.snapshot(); len(snapshot.Chips) > 0 {
			chats = append(chats, snapshot)
		}
	}
	slices.SortFunc(chats, func(a, b Chat) int {
		return cmp.Or(a.Chips[0].StartedAt.Compare(b.Chips[0].StartedAt), cmp.Compare(a.ID, b.ID))
	})
	return chats
}

// Chat returns what the manager holds of a chat, without looking in the store.
func (m *Manager) Chat(chatID string) Chat {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c, ok := m.chats[chatID]; ok {
		return c.snapshot()
	}
	return Chat{ID: chatID, Revision: m.revision}
}

// ChatIDs names the chats that the manager holds, without looking in the store.
func (m *Manager) ChatIDs() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.chats))
}

func (c *chat) snapshot() Chat {
	snapshot := Chat{ID: c.id, Title: c.title, Revision: c.revision}
	for _, t := range c.tasks {
		if s := t.state.Load(); s.chip == chipShown {
			snapshot.Chips = append(snapshot.Chips, s.Snapshot)
		}
	}
	return snapshot
}

// openChat returns the chat with the id, making it if need be. The caller holds
// m.starting, so that it is not closed or let go before it has its task.
func (m *Manager) openChat(id, title string) *chat {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, ok := m.chats[id]
	if !ok {
		if len(m.chats) >= maxChats {
			m.dropEmptyChats()
		}
		c = &chat{id: id, revision: m.revision}
		m.chats[id] = c
	}
	c.title = cmp.Or(title, c.title)
	return c
}

func (m *Manager) dropEmptyChats() {
	for id, c := range m.chats {
		if len(c.tasks) == 0 {
			delete(m.chats, id)
		}
	}
}

func (m *Manager) tasksOf(chatID string) []*Task {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c, ok := m.chats[chatID]; ok {
		return slices.Clone(c.tasks)
	}
	return nil
}

// CloseChat forgets the chat at once and cancels its tasks. The channel closes
// when their processes and files are gone. The id can be used again right away.
func (m *Manager) CloseChat(chatID string) <-chan struct{} {
	m.name(chatID)
	tasks := m.detach(chatID)
	for _, t := range tasks {
		t.disown()
		t.Cancel()
	}
	gone := make(chan struct{})
	m.chores.Go(func() {
		defer close(gone)
		for _, t := range tasks {
			t.await(nil, finished)
		}
		patience, stop := context.WithTimeout(context.Background(), lastReplyPatience)
		defer stop()
		for _, t := range tasks {
			t.await(patience.Done(), func(s *state) bool { return s.owed == 0 })
			t.erase()
		}
	})
	return gone
}

func (m *Manager) detach(chatID string) []*Task {
	m.starting.Lock()
	defer m.starting.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	c, ok := m.chats[chatID]
	if !ok {
		return nil
	}
	delete(m.chats, chatID)
	for _, t := range c.tasks {
		delete(m.tasks, t.id)
	}
	if len(c.snapshot().Chips) > 0 {
		m.announce(c)
	}
	return c.tasks
}
