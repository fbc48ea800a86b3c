package mcp

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/wire"
)

// The guard's question reaches the agent's user as an elicitation. The host
// returns a call as soon as it asks, and the relay then resumes that call.

// roundTripsSince is the first version of MCP in which a server sends no
// requests. It returns its question, and the client repeats the call with the answer.
const roundTripsSince = "2026-07-28"

// The names in an elicitation.
const (
	questionKey = "approval"
	answerField = "answer"
)

// A question names one approval.
type question struct{ taskID, approvalID string }

// elicits reports whether the call may ask for approval, and its client can show that.
func (r *relay) elicits(request *mcp.CallToolRequest) bool {
	capabilities := request.ClientCapabilities()
	if !r.config.Options.Guard || request.Params.Name == "process_output" || capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	return capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
}

func takesRoundTrips(request *mcp.CallToolRequest) bool {
	greeting := request.Session.InitializeParams()
	return greeting == nil || greeting.ProtocolVersion >= roundTripsSince
}

// asksPlainly reports whether the client puts a form to a person, who must accept even an empty one, and whose Esc means no.
func asksPlainly(request *mcp.CallToolRequest) bool {
	asks := agents.OfClient(clientName(request)).AsksPlainly
	return asks != nil && asks(os.Getenv)
}

// form has a field unless it is plain, since some clients accept an empty one by themselves.
func form(task wire.Task, plain bool) *mcp.ElicitParams {
	if plain {
		approval := *task.Approval
		approval.Always, task.Approval = "", &approval // its chip offers that
		return &mcp.ElicitParams{Message: client.Question(task), RequestedSchema: map[string]any{"type": "object", "properties": struct{}{}}}
	}
	choices := []any{"yes", "no"}
	if task.Approval.Always != "" {
		choices = []any{"yes", "always", "no"}
	}
	return &mcp.ElicitParams{Message: client.Question(task), RequestedSchema: &jsonschema.Schema{
		Type:       "object",
		Properties: map[string]*jsonschema.Schema{answerField: {Type: "string", Title: "Allow it?", Enum: choices}},
	}}
}

// roundTrip is the result that puts a task's question to a client that takes round trips.
func roundTrip(task wire.Task, plain bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{questionKey: form(task, plain)}, RequestState: task.ID + " " + task.Approval.ID}
}

// answerIn returns what a repeated call brings back from a roundTrip.
func answerIn(request *mcp.CallToolRequest) (q question, answer *mcp.ElicitResult, repeated bool) {
	q.taskID, q.approvalID, repeated = strings.Cut(request.Params.RequestState, " ")
	answer, _ = request.Params.InputResponses[questionKey].(*mcp.ElicitResult)
	return q, answer, repeated
}

// elicit blocks until the task's question has been answered, here or elsewhere,
// or the host is gone. If the client cannot show it, it stays open on its chip.
func elicit(session *mcp.ServerSession, chat *delivery, task wire.Task, plain bool) {
	q := question{task.ID, task.Approval.ID}
	ctx, withdraw := context.WithCancel(context.Background())
	defer withdraw()
	go func() {
		defer withdraw()
		q.awaitClosing(ctx, chat)
	}()
	if answer, err := session.Elicit(ctx, form(task, plain)); err == nil {
		q.pass(context.Background(), chat, answer, plain)
	}
}

// awaitClosing returns once the question is no longer open, or the context has ended.
func (q question) awaitClosing(ctx context.Context, chat *delivery) {
	asks := func(task wire.Task) bool { return task.Approval != nil && task.Approval.ID == q.approvalID }
	server := chat.host.current()
	for server != nil {
		changed := chat.host.chips.changes()
		var list wire.TaskList
		if server.Call(ctx, "task/list", wire.ListParams{ChatID: &chat.chatID}, &list) != nil || !slices.ContainsFunc(list.Tasks, asks) {
			return
		}
		select {
		case <-changed:
		case <-server.Lost():
		case <-ctx.Done():
		}
	}
}

// pass gives the host an answer. A form that was only dismissed is none, unless it is plain.
func (q question) pass(ctx context.Context, chat *delivery, answer *mcp.ElicitResult, plain bool) {
	server := chat.host.current()
	if server == nil || answer == nil || !plain && answer.Action != "accept" && answer.Action != "decline" {
		return
	}
	choice := answer.Content[answerField]
	yes := answer.Action == "accept" && (choice == nil || choice == "yes" || choice == "always")
	params := wire.ApproveParams{TaskID: q.taskID, ApprovalID: q.approvalID, Always: choice == "always", Refuse: !yes}
	_ = server.Call(ctx, "task/approve", params, nil) // it fails if another answer came first
}
