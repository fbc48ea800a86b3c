package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

const (
	// hookBudget is below the 10,000 characters, and the 2,500 tokens, that the agents take from a hook.
	hookBudget = 9000
	// hookLimit is the longest that a prompt is held up for its results, and
	// commitLimit the longest after they have been printed.
	hookLimit, commitLimit = 3 * time.Second, 2 * time.Second
	maxHookInput           = 64 << 20
)

// hookEvent is the part of an agent's input to the hook that all agents have.
type hookEvent struct {
	Name      string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
}

// hookResults is a conversation's results, on their way to its next prompt.
type hookResults struct {
	agent string // the name of its process
	event hookEvent
	lease *client.Lease // nil if there are none
}

// Hook reads an agent's event and, at a prompt, prints that conversation's
// results. It returns within seconds whatever happens, and then the caller
// must exit, which ends what is stuck and leaves unprinted results pending.
func Hook(ctx context.Context, h host.Host, dir, agentProcess string, in io.Reader, out io.Writer) error {
	results := hookResults{agent: agentProcess}
	fetched := make(chan error, 1)
	go func() { fetched <- results.fetch(ctx, h, dir, in) }()
	select {
	case err := <-fetched:
		if err != nil || results.lease == nil {
			return err
		}
	case <-time.After(hookLimit):
		return fmt.Errorf("no results within %v; any that there are stay pending", hookLimit)
	}
	output := map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": results.event.Name, "additionalContext": results.lease.Message()}}
	if _, err := fmt.Fprintf(out, "%s\n", rpc.Marshal(output)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, commitLimit)
	defer cancel()
	return results.lease.Commit(ctx)
}

func (r *hookResults) fetch(ctx context.Context, h host.Host, dir string, in io.Reader) error {
	if err := json.NewDecoder(io.LimitReader(in, maxHookInput)).Decode(&r.event); err != nil {
		return fmt.Errorf("expected an agent's event as JSON on stdin: %w", err)
	}
	if r.event.SessionID == "" {
		return errors.New("the event has no session_id")
	}
	server, err := r.connect(ctx, h, dir)
	if err != nil {
		return err
	}
	chatID := agents.ChatOf(r.event.SessionID)
	err = server.Call(ctx, "chat/follow", wire.FollowParams{ChatID: chatID, Agent: r.agent}, nil)
	if err != nil || !agents.IsPromptEvent(r.event.Name) {
		return err
	}
	lease, err := server.Lease(ctx, chatID, hookBudget)
	if err != nil {
		return err
	}
	if lease.Message() == "" {
		return lease.Commit(ctx) // chips whose results the model has read go with the prompt
	}
	r.lease = lease
	return nil
}

// connect starts a host only if the agent's MCP server will have to learn the conversation from it.
func (r *hookResults) connect(ctx context.Context, h host.Host, dir string) (*client.Client, error) {
	link, err := h.Visit(ctx, dir)
	if err == nil && link.Alone && agents.IsSessionEvent(r.event.Name) {
		link.Close()
		link, err = h.Join(ctx, host.Guest{Dir: dir})
	}
	if err != nil {
		return nil, err
	}
	return client.Open(ctx, link.ForProgram(), client.Config{Workspace: dir})
}
