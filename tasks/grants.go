package tasks

import "slices"

// maxGrants is how many a chat keeps. Beyond it the oldest go, and are asked for again.
const maxGrants = 64

// Grants returns the needs that a person has approved for all of the chat's commands.
// They are not stored, and go with the chat. The caller must not change them.
func (m *Manager) Grants(chatID string) []string {
	m.registry.mu.Lock()
	defer m.registry.mu.Unlock()
	if c, ok := m.registry.chats[chatID]; ok {
		return c.grants
	}
	return nil
}

// Revoke takes a grant from the chat's later commands. Those that run keep it.
func (m *Manager) Revoke(chatID, grant string) { m.registry.changeGrants(chatID, []string{grant}, nil) }

func (r *registry) changeGrants(chatID string, remove, add []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c, ok := r.chats[chatID]; ok {
		kept := slices.DeleteFunc(slices.Clone(c.grants), func(grant string) bool { return slices.Contains(remove, grant) })
		kept = append(kept, add...)
		c.grants = kept[max(len(kept)-maxGrants, 0):]
	}
}
