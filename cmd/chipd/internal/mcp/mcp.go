// Package mcp serves outside agents. As "chipd mcp" it is an MCP server to an
// agent and a plain protocol client to the host; as "chipd hook" it
// adds a conversation's results to its next prompt.
package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/wire"
)

// Config says whom the relay serves, and from where.
type Config struct {
	ChatID       string // "" for a chat of each conversation
	Host         host.Host
	Guest        host.Guest // its Dir is the workspace
	FolderChosen bool       // the person has named that folder, so ChatID is not looked for above it
	Locale       string
	Options      wire.Options
	MaxWait      time.Duration // of a call; 0 for what the client is known to allow
	MaxBytes     int           // of a result; 0 for what the client is known to take
	BesideShell  bool          // the agent has a shell of its own too
	Asks         bool          // that shell has limits which the guard cannot apply
	// Wake is the agent's, from the table. It must be set if Options.Wake is.
	Wake func(session, prompt string) []string
}

type relay struct {
	config Config
	chats  *chats
	limits *limits
	agent  *agent
}

// Serve speaks MCP on the streams until the agent is gone or the context ends.
// Tasks outlive it, and their results stay pending in their chats.
func Serve(ctx context.Context, in io.Reader, out io.WriteCloser, config Config) error {
	r := &relay{config: config, chats: newChats(config), limits: &limits{maxBytes: config.MaxBytes, maxWait: config.MaxWait}}
	defer r.chats.host.close()
	server, err := r.newServer(ctx)
	if err != nil {
		return err
	}
	r.agent = newAgent(&mcp.IOTransport{Reader: onlyMessages(in, out), Writer: out})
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

func (r *relay) newServer(ctx context.Context) (*mcp.Server, error) {
	tools, err := r.listTools(ctx, nil)
	if err != nil {
		return nil, err
	}
	purpose := "Use execute for shell commands."
	if r.config.BesideShell {
		purpose = agents.BesideShell
	}
	offered := mcp.NewServer(&mcp.Implementation{Name: "chipd", Version: r.config.Host.Version}, &mcp.ServerOptions{
		Instructions: purpose + " The user can see a process, approve it and type a password into it with `chipd chips`.",
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	for _, tool := range tools {
		offered.AddTool(tool, r.callTool)
	}
	offered.AddReceivingMiddleware(r.describeForClient)
	return offered, nil
}

// describeForClient words the tools anew for the client that lists them, since they name its longest wait.
func (r *relay) describeForClient(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if listing, ok := request.(*mcp.ListToolsRequest); ok && err == nil {
			result.(*mcp.ListToolsResult).Tools, err = r.listTools(ctx, listing.ClientInfo())
		}
		return result, err
	}
}

func (r *relay) listTools(ctx context.Context, client *mcp.Implementation) (tools []*mcp.Tool, err error) {
	server, err := r.chats.host.connect(ctx)
	if err != nil {
		return nil, err
	}
	var list wire.ToolList
	err = server.Call(ctx, "tools/list", wire.ToolListParams{MaxWaitMs: new(r.limits.waitOf(client).Milliseconds())}, &list)
	for _, tool := range list.Tools {
		if tool.Name == "execute" && r.config.BesideShell {
			tool.Description = agents.BesideShell + "\n\n" + tool.Description
		}
		hints := tool.Annotations
		tools = append(tools, &mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema,
			Annotations: &mcp.ToolAnnotations{
				Title: hints.Title, ReadOnlyHint: hints.ReadOnlyHint, IdempotentHint: hints.IdempotentHint,
				DestructiveHint: &hints.DestructiveHint, OpenWorldHint: &hints.OpenWorldHint,
			},
		})
	}
	return tools, err
}

// randomName is short enough for a model or a person to copy.
func randomName() string { return strings.ToLower(rand.Text()[:9]) }
