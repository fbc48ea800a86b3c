package mcp

import (
	"cmp"
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/wire"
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

// restrictionOf asks anew for each call, since the user can change a conversation's mode.
func (r *relay) restrictionOf(request *mcp.CallToolRequest) wire.Restriction {
	if r.config.Asks {
		return wire.Restriction{Reason: "You have given the agent's shell rules that chipd cannot apply"}
	}
	known := agents.OfClient(clientName(request))
	if known.Restriction == nil || request.Params.Name != "execute" && request.Params.Name != "process_input" {
		return wire.Restriction{}
	}
	home, _ := os.UserHomeDir() // without one, the agent keeps nothing there
	return known.Restriction(agents.Call{
		Meta: request.Params.Meta, Arguments: system.Arguments(os.Getppid()),
		Folder: known.UserFolder(home, os.Getenv), Session: cmp.Or(sessionInCall(request), firstSession(request)),
	})
}
