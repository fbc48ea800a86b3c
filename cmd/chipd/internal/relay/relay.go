// Package relay is "chipd mcp": an MCP server to an outside agent, and a plain
// protocol client to the workspace's host.
package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/wire"
)

// Config says whom the relay serves, and from where.
type Config struct {
	ChatID string // "" for a new chat
	Host   host.Host
	Folder string // where the commands run
	Locale string
}

type relay struct {
	chatID string
	host   *upstream
	agent  *agent
	chips  *chipBoard
}

// Serve speaks MCP on the transport until the agent is gone or the context
// ends. Tasks outlive it, and their results stay pending in the chat.
func Serve(ctx context.Context, transport mcp.Transport, config Config) error {
	r := &relay{chatID: cmp.Or(config.ChatID, "mcp-"+randomName())}
	r.chips = &chipBoard{chatID: r.chatID}
	r.host = &upstream{config: config, chatID: r.chatID, notified: r.chips.notified}
	defer r.host.close()
	server, err := r.newServer(ctx, config.Host.Version)
	if err != nil {
		return err
	}
	r.agent = newAgent(transport, newMailbox(r.chatID, r.host))
	if _, err := server.Connect(ctx, r.agent, nil); err != nil {
		return err
	}
	select {
	case err = <-r.agent.gone:
	case <-ctx.Done():
	}
	r.agent.leave()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (r *relay) newServer(ctx context.Context, version string) (*mcp.Server, error) {
	host, err := r.host.connect(ctx)
	if err != nil {
		return nil, err
	}
	var list wire.ToolList
	if err := host.Call(ctx, "tools/list", nil, &list); err != nil {
		return nil, err
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "chipd", Version: version}, &mcp.ServerOptions{
		Instructions: "When a command that you left running finishes, its result comes as a further content block of your next result from any of these tools.",
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	for _, tool := range list.Tools {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema, Annotations: annotations[tool.Name]}, r.callTool)
	}
	return server, nil
}

// annotations say the worst that a tool can do: a command, and so a line typed
// into one, can do anything. Reading output twice gives different text.
var annotations = map[string]*mcp.ToolAnnotations{
	"execute":        {Title: "Run a command", DestructiveHint: new(true), OpenWorldHint: new(true)},
	"process_output": {Title: "Read a process's output", ReadOnlyHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	"process_list":   {Title: "List processes", ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	"process_signal": {Title: "Stop a process", DestructiveHint: new(true), OpenWorldHint: new(false)},
	"process_input":  {Title: "Type into a process", DestructiveHint: new(true), OpenWorldHint: new(true)},
}

// randomName is short enough for a model or a person to copy.
func randomName() string { return strings.ToLower(rand.Text()[:9]) }
