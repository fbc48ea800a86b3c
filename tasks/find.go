package tasks

import (
	"fmt"
	"slices"
)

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
