package tools

import (
	"slices"
	"sync"
)

// maxRemembered is how many things a Memory holds before it starts afresh.
const maxRemembered = 4096

// Memory is what one client's models have been told, so that results need not
// repeat it. The zero value is ready, and it is safe for concurrent use.
type Memory struct {
	mu   sync.Mutex
	told map[subject]bool
}

type subject struct{ chatID, topic string }

// tell reports whether the topic is new to the chat, and from then on it is not.
func (m *Memory) tell(chatID, topic string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.told == nil || len(m.told) >= maxRemembered {
		m.told = map[subject]bool{}
	}
	before := m.told[subject{chatID, topic}]
	m.told[subject{chatID, topic}] = true
	return !before
}

// untell is for the topics of a reply that did not reach the model.
func (m *Memory) untell(chatID string, topics []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, topic := range topics {
		delete(m.told, subject{chatID, topic})
	}
}

// Forget is for a chat that has been closed.
func (m *Memory) Forget(chatID string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for key := range m.told {
		if key.chatID == chatID {
			delete(m.told, key)
		}
	}
}

// once returns a piece of advice in the first call of the chat that needs it,
// however often that asks, and "" in later ones.
func (c *call) once(advice string) string {
	if c.Memory.tell(c.ChatID, advice) {
		c.told = append(c.told, advice)
	}
	if slices.Contains(c.told, advice) {
		return advice
	}
	return ""
}
