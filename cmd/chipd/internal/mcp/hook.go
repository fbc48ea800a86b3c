package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/draw"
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
	Prompt    string `json:"prompt"`
}

// hook is one run of "chipd hook".
type hook struct {
	config Config
	caller agents.Agent // zero unless its environment tells
	agent  string       // the name of its process
	event  hookEvent

	output map[string]any // nil if there is nothing to say
	lease  *client.Lease  // of the results in the output, if it has any
}

// Hook reads an agent's event. At a prompt it prints that conversation's results, and at
// the end of a turn a line of its chips. It returns within seconds whatever happens, and
// then the caller must exit, which ends what is stuck and leaves unprinted results pending.
func Hook(ctx context.Context, config Config, agentProcess string, in io.Reader, out io.Writer) error {
	run := hook{config: config, caller: agents.OfHook(os.Getenv), agent: agentProcess}
	if run.caller.ServerPerSession {
		run.agent = "" // one process may hold several conversations at once
	}
	fetched := make(chan error, 1)
	go func() { fetched <- run.fetch(ctx, in) }()
	select {
	case err := <-fetched:
		if err != nil || run.output == nil {
			return err
		}
	case <-time.After(hookLimit):
		return fmt.Errorf("no results within %v; any that there are stay pending", hookLimit)
	}
	if _, err := fmt.Fprintf(out, "%s\n", rpc.Marshal(run.output)); err != nil || run.lease == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, commitLimit)
	defer cancel()
	return run.lease.Commit(ctx)
}

func (r *hook) fetch(ctx context.Context, in io.Reader) error {
	if err := json.NewDecoder(io.LimitReader(in, maxHookInput)).Decode(&r.event); err != nil {
		return fmt.Errorf("expected an agent's event as JSON on stdin: %w", err)
	}
	if r.event.SessionID == "" {
		return errors.New("the event has no session_id")
	}
	server, err := r.connect(ctx)
	if err != nil {
		return err
	}
	chatID := agents.ChatOf(r.event.SessionID)
	switch err := server.Call(ctx, "chat/follow", wire.FollowParams{ChatID: chatID, Agent: r.agent}, nil); {
	case err != nil:
		return err
	case agents.IsPromptEvent(r.event.Name):
		return r.fetchResults(ctx, server, chatID)
	case agents.IsTurnEndEvent(r.event.Name):
		return r.fetchChips(ctx, server, chatID)
	}
	return nil
}

func (r *hook) fetchResults(ctx context.Context, server *client.Client, chatID string) error {
	lease, err := server.Lease(ctx, chatID, hookBudget)
	if err != nil {
		return err
	}
	if lease.Message() == "" {
		if r.event.Prompt == wakeSentence { // it was queued during a turn, which then took the result
			r.output = map[string]any{"decision": "block", "reason": "chipd: the model already has that result."}
		}
		return lease.Commit(ctx) // chips whose results the model has read go with the prompt
	}
	r.lease, r.output = lease, map[string]any{"additionalContext": lease.Message()}
	if !r.caller.BareContext {
		r.output["hookEventName"] = r.event.Name
		r.output = map[string]any{"hookSpecificOutput": r.output}
	}
	return nil
}

// fetchChips leaves out those that have finished and whose results the model has.
func (r *hook) fetchChips(ctx context.Context, server *client.Client, chatID string) error {
	var list wire.ChatList
	if err := server.Call(ctx, "chips/list", wire.ListParams{ChatID: &chatID}, &list); err != nil || len(list.Chats) == 0 {
		return err
	}
	chips := slices.DeleteFunc(list.Chats[0].Chips, func(chip wire.Chip) bool { return chip.Status != "working" && !chip.Pending })
	if len(chips) > 0 {
		r.output = map[string]any{"systemMessage": "chipd chips: " + draw.Summary(chips)}
	}
	return nil
}

// connect starts a host only if the agent's MCP server will have to learn the conversation from it.
func (r *hook) connect(ctx context.Context) (*client.Client, error) {
	h, dir := r.config.Host, r.config.Guest.Dir
	link, err := h.Visit(ctx, dir)
	if err == nil && link.Alone && agents.IsSessionEvent(r.event.Name) {
		link.Close()
		link, err = h.Join(ctx, host.Guest{Dir: dir})
	}
	if err != nil {
		return nil, err
	}
	return client.Open(ctx, link.ForProgram(), client.Config{Workspace: dir, Locale: r.config.Locale})
}
