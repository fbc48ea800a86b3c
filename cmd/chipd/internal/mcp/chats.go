package mcp

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/cmd/chipd/internal/notes"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
)

// maxChats is how many of an agent's conversations are remembered. Past it, all
// are forgotten but for what their hosts have.
const maxChats = 256

// chatOfSession names the chat of a conversation, alike in every process that serves it.
func chatOfSession(sessionID string) string {
	return fmt.Sprintf("mcp-%.8x", sha256.Sum256([]byte(sessionID)))
}

// sessionNotes hold each running agent's current conversation, under the name of
// the agent's process. Its hook writes them and its relay reads them.
func sessionNotes(h host.Host) notes.Folder {
	return notes.Folder(filepath.Join(h.StateDir, "agents", "sessions"))
}

// chats are those of one agent, and the connections to their hosts. It is safe for concurrent use.
type chats struct {
	config   Config
	parent   string // the agent's process
	fallback string // the chat of an agent that names no conversation

	mu         sync.Mutex
	deliveries map[string]*delivery // by chat
	upstreams  map[string]*upstream // by their hosts' keys
}

func newChats(config Config) *chats {
	return &chats{
		config: config, parent: system.Ancestor(1), fallback: "mcp-" + randomName(),
		deliveries: map[string]*delivery{}, upstreams: map[string]*upstream{},
	}
}

// of returns the delivery for the chat that a call belongs to.
func (c *chats) of(request *mcp.CallToolRequest) *delivery {
	chatID := c.idOf(request)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.deliveries[chatID] == nil {
		if len(c.deliveries) == maxChats {
			clear(c.deliveries)
		}
		c.deliveries[chatID] = &delivery{chatID: chatID, host: c.upstreamLocked(c.hostOf(chatID))}
	}
	return c.deliveries[chatID]
}

func (c *chats) idOf(request *mcp.CallToolRequest) string {
	if c.config.ChatID != "" {
		return c.config.ChatID
	}
	fromHook := sessionNotes(c.config.Host).Read(c.parent)
	if session := cmp.Or(sessionInCall(request), fromHook, firstSession(request)); session != "" {
		return chatOfSession(session)
	}
	return c.fallback
}

// hostOf returns the host in which a resumed chat has its tasks, whichever hosts run by now.
func (c *chats) hostOf(chatID string) host.Host {
	for _, earlier := range c.config.Host.FindChat(chatID) {
		// An id that a person chose may be in use for other projects too.
		if c.config.ChatID == "" || system.SameFile(earlier.Folder, c.config.Folder) {
			return earlier.Host
		}
	}
	return c.config.Host
}

func (c *chats) upstreamOf(h host.Host) *upstream {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.upstreamLocked(h)
}

func (c *chats) upstreamLocked(h host.Host) *upstream {
	key := h.Key()
	if c.upstreams[key] == nil {
		c.upstreams[key] = newUpstream(h, c.config)
	}
	return c.upstreams[key]
}

// close ends every wait without cancelling its task.
func (c *chats) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, u := range c.upstreams {
		u.close()
	}
}
