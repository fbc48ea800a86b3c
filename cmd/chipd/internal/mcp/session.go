package mcp

import (
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/internal/agents"
)

// sessionInCall returns the conversation that the call names, if any.
func sessionInCall(request *mcp.CallToolRequest) string {
	for _, known := range agents.All {
		if session, _ := request.Params.Meta[known.SessionMeta].(string); session != "" && known.SessionMeta != "" {
			return session
		}
	}
	return ""
}

// firstSession returns the conversation with which the agent started, which is not
// the current one after /clear or --continue. It is "" for another client, which
// may have inherited the variable as one of the agent's commands.
func firstSession(request *mcp.CallToolRequest) string {
	for _, known := range agents.All {
		inCommand := os.Getenv("CHIPD_TASK_ID") != "" || os.Getenv(known.CommandVariable) != ""
		session := os.Getenv(known.SessionVariable)
		if session != "" && (!inCommand || slices.Contains(known.Clients, clientName(request))) {
			return session
		}
	}
	return ""
}
