package tools

import "sync"

// maxRemembered is how many things a Memory holds before it starts afresh.
const maxRemembered = 4096

// Memory is what one client's models have been told, so that results need not
// repeat it. The zero value is ready, and it is safe for concurrent use.
type Memory struct {
	mu   sync.Mutex
	told map[subject]string
}

type subject struct{ chatID, topic string }

// swap notes what a chat has been told on a topic, and returns what that was before.
func (m *Memory) swap(chatID, topic, told string) (before string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.told == nil || len(m.told) >= maxRemembered {
		m.told = map[subject]string{}
	}
	key := subject{chatID, topic}
	before = m.told[key]
	m.told[key] = told
	return before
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

// once returns a piece of advice the first time that the chat needs it, and then "".
func (c call) once(advice string) string {
	if c.Memory.swap(c.ChatID, advice, advice) == advice {
		return ""
	}
	return advice
}

// newDir returns the chat's directory if that is not the one that the model knows of.
func (c call) newDir() string {
	if !c.CarryOver {
		return ""
	}
	dir := c.Manager.Carried(c.ChatID).Dir
	if dir == "" {
		dir = c.Workspace
	}
	before := c.Memory.swap(c.ChatID, "cwd", dir)
	if dir == before || before == "" && dir == c.Workspace {
		return ""
	}
	return dir
}
