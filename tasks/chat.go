package tasks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// lastReplyPatience is how long a closed chat's log is kept for a reply that is
// still being written.
const lastReplyPatience = time.Second

// Chat is a chat's chips at one instant.
type Chat struct {
	ID       string
	Title    string
	Revision int64      // grows with each change, over the life of the manager's Group
	Chips    []Snapshot // oldest first; at most MaxChips
}

// Chats returns the chat, even if it is empty, or with "" all that have chips,
// the one with the oldest chip first.
func (m *Manager) Chats(chatID string) []Chat {
	m.tryAdopt(chatID)
	if chatID != "" {
		return []Chat{m.Chat(chatID)}
	}
	var chats []Chat
	for _, id := range m.ChatIDs() {
		if chat := m.Chat(id); len(chat.Chips) > 0 {
			chats = append(chats, chat)
		}
	}
	slices.SortFunc(chats, func(a, b Chat) int { return cmp.Or(byStart(a.Chips[0], b.Chips[0]), cmp.Compare(a.ID, b.ID)) })
	return chats
}

// Chat returns what the manager holds of a chat, without looking in the store.
func (m *Manager) Chat(chatID string) Chat {
	chat := m.registry.chat(chatID)
	// A foreground task may earn a chip in a chat that is full. The oldest finished
	// ones then wait out of sight, and their results are delivered as ever.
	excess := len(chat.Chips) - MaxChips
	chat.Chips = slices.DeleteFunc(chat.Chips, func(chip Snapshot) bool {
		if excess <= 0 || chip.Outcome == nil {
			return false
		}
		excess--
		return true
	})
	return chat
}

// ChatTitle reports false if the manager holds no task of the chat. It does not look in the store.
func (m *Manager) ChatTitle(chatID string) (title string, ok bool) { return m.registry.title(chatID) }

// ChatIDs names the chats that the manager holds, without looking in the store.
func (m *Manager) ChatIDs() []string { return m.registry.chatIDs() }

// CloseChat forgets the chat at once and cancels its tasks. The channel closes
// when their processes and files are gone. The id can be used again right away.
func (m *Manager) CloseChat(chatID string) <-chan struct{} {
	m.tryAdopt(chatID)
	m.recovery.stopFollowing(chatID)
	tasks := m.registry.removeChat(chatID)
	for _, t := range tasks {
		t.deleteRecord()
		t.Cancel()
	}
	gone, endSandboxes := make(chan struct{}), m.terminals.CloseChat(chatID)
	m.workers.Go(func() {
		defer close(gone)
		endSandboxes()
		for _, t := range tasks {
			t.await(nil, (*state).finished)
		}
		patience, stop := context.WithTimeout(context.Background(), lastReplyPatience)
		defer stop()
		for _, t := range tasks {
			t.await(patience.Done(), func(s *state) bool { return !s.delivery.awaitsReply() })
			t.deleteFiles()
		}
	})
	return gone
}

// Find returns the task with the id. It never blocks.
func (m *Manager) Find(id string) (*Task, error) {
	if t := m.registry.find(id); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("%w: %.200q", ErrNoSuchTask, id)
}

// FindIn returns the task with the id, if it is the chat's.
func (m *Manager) FindIn(chatID, id string) (*Task, error) {
	m.tryAdopt(chatID)
	if t := m.registry.findIn(chatID, id); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("%w in this chat: %.200q", ErrNoSuchTask, id)
}

// List returns the chat's tasks, or with "" those of all chats, oldest first.
func (m *Manager) List(chatID string) []Snapshot {
	m.tryAdopt(chatID)
	tasks := m.registry.tasksOf(chatID)
	if chatID == "" {
		tasks = m.registry.all()
	}
	snapshots := make([]Snapshot, 0, len(tasks))
	for _, t := range tasks {
		if s := t.state.Load(); s.listed() {
			snapshots = append(snapshots, s.snapshot)
		}
	}
	slices.SortStableFunc(snapshots, byStart)
	return snapshots
}

func byStart(a, b Snapshot) int { return a.StartedAt.Compare(b.StartedAt) }
