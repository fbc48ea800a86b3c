package server

import (
	"context"
	"slices"
	"sync"

	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// maxAgents is how many agents' chats are remembered, before all are forgotten.
const maxAgents = 4096

// conversations hold each running agent's current chat, which its hook knows and its
// MCP server does not. The zero value is ready, and it is safe for concurrent use.
type conversations struct {
	mu      sync.Mutex
	byAgent map[string]string
}

// current returns the agent's chat, which a chatID other than "" replaces first.
func (c *conversations) current(agent, chatID string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if chatID == "" {
		return c.byAgent[agent]
	}
	if c.byAgent == nil || len(c.byAgent) >= maxAgents {
		c.byAgent = map[string]string{}
	}
	c.byAgent[agent] = chatID
	return chatID
}

// followChat finds a chat outside the client's folders. An agent can resume a
// conversation in another folder, and its hook runs wherever its shell has gone.
func (c *session) followChat(_ context.Context, p wire.FollowParams) (any, error) {
	if p.Agent != "" {
		p.ChatID = c.server.conversations.current(p.Agent, p.ChatID)
	}
	if p.ChatID != "" && c.server.config.Shared {
		c.view.follow(p.ChatID, p.Above)
	}
	return wire.Followed{ChatID: p.ChatID}, nil
}

// follow has the id name the chat of whichever workspace has it, and else of the client's own.
func (v *view) follow(chatID string, onlyAbove bool) {
	v.mu.Lock()
	known := v.followed[chatID] != nil
	v.mu.Unlock()
	if known {
		return
	}
	w := v.server.workspaces.add(v, v.folderOf(chatID, onlyAbove))
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.followed) >= maxNames {
		clear(v.followed)
	}
	v.followed[chatID] = w
}

func (v *view) folderOf(chatID string, onlyAbove bool) string {
	fits := func(folder string) bool { return !onlyAbove || covers(folder, v.home.folder, v.homeFolder) }
	for _, w := range append([]*workspace{v.home}, v.server.workspaces.all()...) {
		if (chatRef{w, chatID}).exists() && fits(w.folder) {
			return w.folder
		}
	}
	stored := tasks.StoredWorkspaces(v.server.config.StateDir, chatID)
	if i := slices.IndexFunc(stored, fits); i >= 0 && !slices.Contains(stored, v.home.folder) {
		return stored[i]
	}
	return v.home.folder
}
