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

// callTool answers with the host's reply, which the agent commits as it writes that.
func (r *relay) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call, chat := r.agent.callOf(request), r.chats.of(ctx, request)
	defer call.end()
	params := wire.CallParams{ChatID: chat.chatID, Name: request.Params.Name, Arguments: request.Params.Arguments, ChatTitle: titleOf(request.ClientInfo())}
	params.Restriction = r.restrictionOf(request)
	taskID := processOf(params.Arguments)
	asked, answer, repeated := answerIn(request)
	if params.Name == "execute" {
		taskID = cmp.Or(asked.taskID, "t"+randomName())
		params.TaskID = &taskID
	}
	defer chat.host.chips.reportProgress(ctx, request, chat.chatID, taskID)()

	switch {
	case repeated:
		asked.pass(ctx, chat, answer, asksPlainly(request))
		params.Resume = true
	case r.elicits(request):
		params.ApprovalWaitMs = new(int64(0))
	}
	result, err := r.forward(call, chat, request, params)
	if task := result.Task; params.ApprovalWaitMs != nil && task != nil && task.Approval != nil {
		call.reply.Swap(nil).release() // the model does not get this one
		if takesRoundTrips(request) {
			return roundTrip(*task, asksPlainly(request)), nil
		}
		go elicit(request.Session, chat, *task, asksPlainly(request))
		params.ApprovalWaitMs, params.Resume = nil, true
		result, err = r.forward(call, chat, request, params)
	}
	if err != nil {
		data := rpc.Marshal(map[string]any{"success": false, "error": err.Error()})
		result = wire.CallResult{Text: "error: " + err.Error(), Data: data, IsError: true}
	}
	if call.timedOut() {
		r.limits.learnTimeout(time.Since(call.begunAt))
	}
	return toolResult(result), nil
}

// toolResult has no structuredContent, which some clients would show the model in place of the text.
func toolResult(result wire.CallResult) *mcp.CallToolResult {
	content := []mcp.Content{&mcp.TextContent{Text: result.Text}}
	if result.Attached != "" {
		content = append(content, &mcp.TextContent{Text: result.Attached})
	}
	return &mcp.CallToolResult{Meta: mcp.Meta{"chipd/data": result.Data}, Content: content, IsError: result.IsError}
}

// forward fails with a message for the model. It does not use the SDK's context,
// which also ends when the agent is gone; that must cancel no task.
func (r *relay) forward(c *call, chat *delivery, request *mcp.CallToolRequest, params wire.CallParams) (result wire.CallResult, err error) {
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
	chat.commitEarlier(c.wanted, server)
	r.limits.state(&params, request, time.Since(c.begunAt))
	ctx, done := passOnCancel(c, server, params)
	defer done()
	err = server.CallToEnd(ctx, "tools/call", params, &result)
	if err == nil {
		c.reply.Store(&leasedReply{chat, server.LeaseOf(chat.chatID, result)})
	}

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
