package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	hosts "github.com/chipd/chipd/cmd/chipd/internal/host"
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

// callTool answers with the tool's own result; the mailbox adds the rest as it is written.
func (r *relay) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := r.agent.callOf(request)
	defer call.end()
	params := wire.CallParams{ChatID: r.chatID, Name: request.Params.Name, Arguments: request.Params.Arguments, ChatTitle: titleOf(request.ClientInfo())}
	taskID := processOf(params.Arguments)
	if params.Name == "execute" {
		taskID = "t" + randomName()
		params.TaskID = &taskID
	}
	defer r.chips.reportProgress(ctx, request, taskID)()

	// The SDK's context also ends when the agent is gone, which must cancel no task.
	result, err := r.forward(call.wanted, params)
	if err != nil {
		result = wire.CallResult{Text: string(rpc.Marshal(map[string]any{"success": false, "error": err.Error()})), IsError: true}
	}
	if task := result.Task; task != nil && (task.Status != "cancelled" || call.wanted.Err() == nil) {
		call.consumed = fmt.Sprintf("A call of %s for task %s was cancelled too late. This is its result, not the user's words:\n%s", params.Name, task.ID, result.Text)
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.IsError}, nil
}

// forward fails with a message for the model.
func (r *relay) forward(ctx context.Context, params wire.CallParams) (result wire.CallResult, err error) {
	if len(params.Arguments) > maxArguments {
		return result, fmt.Errorf("the arguments take %d bytes, and the limit is %d", len(params.Arguments), maxArguments)
	}
	host, err := r.host.connect(ctx)
	if err != nil {
		return result, fmt.Errorf("nothing was done, since chipd cannot be reached; tell the user: %w", err)
	}
	err = host.CallToEnd(ctx, "tools/call", params, &result)
	refusal, refused := errors.AsType[*jsonrpc2.Error](err)
	// A host that stops ends the waits as if they were cancelled.
	if errors.Is(err, client.ErrLost) || refused && refusal.Code == protocol.CodeRequestCancelled && ctx.Err() == nil {
		r.host.drop(host)
		if errors.Is(err, hosts.ErrFrozen) {
			return result, fmt.Errorf("this call may yet take effect, so do not repeat it; tell the user: %w", err)
		}
		return result, errHostLost
	}
	if err != nil && !refused {
		return result, fmt.Errorf("nothing was done, since the arguments are not well-formed JSON text: %w", err)
	}
	return result, err
}

// processOf returns the task that a call is about, if its arguments name one.
func processOf(arguments json.RawMessage) string {
	var about struct {
		ProcessID string `json:"process_id"`
	}
	_ = json.Unmarshal(arguments, &about) // the host tells the model what is wrong
	return about.ProcessID
}

func titleOf(agent *mcp.Implementation) string {
	agent = cmp.Or(agent, &mcp.Implementation{})
	name := cmp.Or(strings.TrimSpace(agent.Title), strings.TrimSpace(agent.Name), "MCP agent")
	return fmt.Sprintf("%.*s", maxTitle, strings.Join(strings.Fields(name), " "))
}
