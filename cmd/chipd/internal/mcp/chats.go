package mcp

import (
	"cmp"
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/wire"
)

// maxChats is how many of an agent's conversations are remembered. Past it, all
// are forgotten but for what the host has.
const maxChats = 256

// chats are those of one agent. It is safe for concurrent use.
type chats struct {
	host     *upstream
	parent   string // the agent's process
	fallback string // the chat of an agent that names no conversation

	mu         sync.Mutex
	fromHook   string               // the chat that the hook named last, which a new host does not know
	deliveries map[string]*delivery // by chat
}

func newChats(config Config) *chats {
	c := &chats{
		host: &upstream{config: config}, parent: system.Ancestor(1), fallback: "mcp-" + randomName(),
		deliveries: map[string]*delivery{},
	}
	c.host.wake = func(woken wire.ChatTasks) { go c.wake(woken.ChatID) }
	return c
}

// of returns the delivery for the chat that a call belongs to.
func (c *chats) of(ctx context.Context, request *mcp.CallToolRequest) *delivery {
	chatID := c.idOf(ctx, request)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.deliveries[chatID] == nil {
		if len(c.deliveries) == maxChats {
			clear(c.deliveries)
		}
		c.deliveries[chatID] = &delivery{chatID: chatID, session: sessionInCall(request), host: c.host}
	}
	return c.deliveries[chatID]
}

func (c *chats) idOf(ctx context.Context, request *mcp.CallToolRequest) string {
	config := c.host.config
	if config.FolderChosen && config.ChatID != "" {
		return config.ChatID
	}
	if config.ChatID != "" { // an id that a person chose may be in use for other projects too
		return c.follow(ctx, wire.FollowParams{ChatID: config.ChatID, Above: true})
	}
	if inCall := sessionInCall(request); inCall != "" {
		return c.follow(ctx, wire.FollowParams{ChatID: agents.ChatOf(inCall)})
	}
	current := c.follow(ctx, wire.FollowParams{Agent: c.parent})
	c.mu.Lock()
	c.fromHook = cmp.Or(current, c.fromHook)
	earlier := c.fromHook
	c.mu.Unlock()
	switch session := firstSession(request); {
	case current != "":
		return current
	case earlier != "":
		return c.follow(ctx, wire.FollowParams{ChatID: earlier})
	case session != "":
		return c.follow(ctx, wire.FollowParams{ChatID: agents.ChatOf(session)})
	}
	return c.fallback
}

// follow has the host find a conversation's chat, in whichever workspace it began.
func (c *chats) follow(ctx context.Context, params wire.FollowParams) (chatID string) {
	followed := wire.Followed{ChatID: params.ChatID}
	if server, err := c.host.connect(ctx); err == nil {
		_ = server.Call(ctx, "chat/follow", params, &followed) // the call itself then fails alike, and says why
	}
	return followed.ChatID
}
