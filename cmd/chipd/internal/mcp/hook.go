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
func Hook(ctx context.Context, h host.Host, agentProcess string, in io.Reader, out io.Writer) error {
	results := hookResults{agent: agentProcess}
	fetched := make(chan error, 1)
	go func() { fetched <- results.fetch(ctx, h, in) }()
	select {
	case err := <-fetched:
		if err != nil || results.lease == nil {
			return err
		}
	case <-time.After(hookLimit):
		return fmt.Errorf("no results within %v; any that there are stay pending", hookLimit)
	}
	output := map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": results.event.Name, "additionalContext": clip(results.lease.Message(), hookBudget)}}
	if _, err := fmt.Fprintf(out, "%s\n", rpc.Marshal(output)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, commitLimit)
	defer cancel()
	return results.lease.Commit(ctx)
}

func (r *hookResults) fetch(ctx context.Context, h host.Host, in io.Reader) error {
	if err := json.NewDecoder(io.LimitReader(in, maxHookInput)).Decode(&r.event); err != nil {
		return fmt.Errorf("expected an agent's event as JSON on stdin: %w", err)
	}
	if r.event.SessionID == "" {
		return errors.New("the event has no session_id")
	}
	var err error
	if agents.IsSessionEvent(r.event.Name) {
		err = sessionNotes(h).Write(r.agent, r.event.SessionID)
	}
	if !agents.IsPromptEvent(r.event.Name) {
		return err
	}
	chatID := chatOfSession(r.event.SessionID)
	chats := h.FindChat(chatID)
	if len(chats) == 0 {
		return err
	}
	stream, err := chats[0].Host.Reach()
	if err != nil {
		return err
	}
	server, err := client.Open(ctx, stream, client.Config{Workspace: chats[0].Host.Workspace})
	if err != nil {
		return err
	}
	lease, err := leaseWithin(ctx, server, chatID, hookBudget)
	if err != nil {
		return err
	}
	if lease.Message() == "" {
		return lease.Commit(ctx) // chips whose results the model has read go with the prompt
	}
	r.lease = lease
	return nil
}
