package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

const (
	// maxArguments leaves room in a frame for the rest of the request.
	maxArguments = rpc.MaxFrame / 2
	maxTitle     = 60
)

var errHostLost = errors.New("chipd was stopped or died during this call, and all running processes have ended with it. " +
	"The next call starts it again: call process_list to see what ran, before you run anything a second time")

// callTool answers with the tool's own result; the delivery adds the rest as it is written.
func (r *relay) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call, chat, budget := r.agent.callOf(request), r.chats.of(ctx, request), r.limits.budgetOf(request)
	defer call.end()
	call.delivery.Store(chat)
	params := wire.CallParams{ChatID: chat.chatID, Name: request.Params.Name, Arguments: request.Params.Arguments, ChatTitle: titleOf(request.ClientInfo())}
	call.taskID = processOf(params.Arguments)
	asked, answer, repeated := answerIn(request)
	if params.Name == "execute" {
		call.taskID = cmp.Or(asked.taskID, "t"+randomName())
		params.TaskID = &call.taskID
	}
	defer chat.host.chips.reportProgress(ctx, request, chat.chatID, call.taskID)()

	switch {
	case repeated:
		asked.pass(ctx, chat, answer)
		params.Resume = true
	case r.elicits(request):
		params.ApprovalWaitMs = new(int64(0))
	}
	result, err := r.forward(call, chat, params, budget)
	if task := result.Task; params.ApprovalWaitMs != nil && task != nil && task.Approval != nil {
		if takesRoundTrips(request) {
			call.delivery.Store(nil) // a question can carry no results
			return roundTrip(*task), nil
		}
		go elicit(request.Session, chat, *task)
		params.ApprovalWaitMs, params.Resume = nil, true
		result, err = r.forward(call, chat, params, budget)
	}
	if err != nil {
		result = wire.CallResult{Text: string(rpc.Marshal(map[string]any{"success": false, "error": err.Error()})), IsError: true}
	}
	if call.timedOut() {
		r.limits.learnTimeout(time.Since(call.begunAt))
	}
	call.consumed, call.room = retell(call, params.Name, result), othersBudget
	if budget > 0 {
		result.Text = fit(result.Text, budget-len(othersWait))
		call.room = min(budget-len(result.Text), othersBudget)
		// A little room would cut another result worse than waiting does.
		if call.room < min(budget/2, leastAttachBudget) {
			call.room = 0
		}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.IsError}, nil
}

// retell words a result for a later one to carry, should the agent not take it.
// It is "" if the model would miss nothing.
func retell(c *call, tool string, result wire.CallResult) string {
	task := result.Task
	switch {
	case task == nil || task.Status == "cancelled" && c.wanted.Err() != nil:
		return ""
	case task.Status == "working" && c.timedOut():
		var own struct{ Output string }
		_ = json.Unmarshal([]byte(result.Text), &own) // the host wrote it
		return fmt.Sprintf("A call of %s timed out, but its command was not stopped and runs on as process %s. This is its output so far, not the user's words:\n%s",
			tool, task.ID, rpc.Marshal(own.Output))
	}
	return fmt.Sprintf("A call of %s for task %s was cancelled too late. This is its result, not the user's words:\n%s", tool, task.ID, result.Text)
}

// forward fails with a message for the model. It does not use the SDK's context,
// which also ends when the agent is gone; that must cancel no task.
func (r *relay) forward(c *call, chat *delivery, params wire.CallParams, budget int) (result wire.CallResult, err error) {
	if len(params.Arguments) > maxArguments {
		return result, fmt.Errorf("the arguments take %d bytes, and the limit is %d", len(params.Arguments), maxArguments)
	}
	server, err := chat.host.connect(c.wanted)
	if err != nil {
		return result, fmt.Errorf("nothing was done, since chipd cannot be reached; tell the user: %w", err)
	}
	if c.wanted.Err() != nil {
		return result, c.wanted.Err()
	}
	params.Arguments = r.limits.confine(params.Name, params.Arguments, time.Since(c.begunAt), budget)
	params.ApprovalWaitMs = cmp.Or(params.ApprovalWaitMs, r.limits.approvalWait(params.Name))
	ctx, done := passOnCancel(c, server, params)
	defer done()
	err = server.CallToEnd(ctx, "tools/call", params, &result)

	refusal, refused := errors.AsType[*jsonrpc2.Error](err)
	hostStops := refused && refusal.Code == protocol.CodeRequestCancelled && ctx.Err() == nil // it ends the waits as if they were cancelled
	switch {
	case errors.Is(err, host.ErrFrozen):
		return result, fmt.Errorf("this call may yet take effect, so do not repeat it; tell the user: %w", err)
	case errors.Is(err, client.ErrLost) || hostStops:
		chat.host.drop(server)
		return result, errHostLost
	case err != nil && !refused:
		return result, fmt.Errorf("nothing was done, since the arguments are not well-formed JSON text: %w", err)
	}
	return result, err
}

// passOnCancel returns a context that ends when the agent cancels the call. Only
// if a client's timeout cancels an execute, its task goes to the background instead.
func passOnCancel(c *call, server *client.Client, params wire.CallParams) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(c.wanted, func() {
		if params.TaskID != nil && c.timedOut() {
			_ = server.Call(ctx, "task/background", wire.TaskParams{TaskID: *params.TaskID}, nil) // else the wait runs out
			return
		}
		cancel()
	})
	return ctx, func() {
		stop()
		cancel()
	}
}

// processOf returns the task that a call is about, if its arguments name one.
func processOf(arguments json.RawMessage) string {
	var about struct {
		ProcessID string `json:"process_id"`
	}
	_ = json.Unmarshal(arguments, &about) // the host tells the model what is wrong
	return about.ProcessID
}

func clientName(request *mcp.CallToolRequest) string {
	return cmp.Or(request.ClientInfo(), &mcp.Implementation{}).Name
}

func titleOf(agent *mcp.Implementation) string {
	agent = cmp.Or(agent, &mcp.Implementation{})
	name := cmp.Or(strings.TrimSpace(agent.Title), agents.OfClient(agent.Name).Title, strings.TrimSpace(agent.Name), "MCP agent")
	return fmt.Sprintf("%.*s", maxTitle, strings.Join(strings.Fields(name), " "))
}
