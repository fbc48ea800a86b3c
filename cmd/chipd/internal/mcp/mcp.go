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
	MaxWait      time.Duration
	MaxBytes     int // of a result; 0 for what the client is known to take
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
	config.Options.MaxWaitMs = new(config.MaxWait.Milliseconds())
	r := &relay{config: config, chats: newChats(config), limits: newLimits(config)}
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
	server, err := r.chats.host.connect(ctx)
	if err != nil {
		return nil, err
	}
	var list wire.ToolList
	if err := server.Call(ctx, "tools/list", nil, &list); err != nil {
		return nil, err
	}
	offered := mcp.NewServer(&mcp.Implementation{Name: "chipd", Version: r.config.Host.Version}, &mcp.ServerOptions{
		Instructions: "Use execute for shell commands. " +
			"The user can see a process, and type a password into it, with `chipd attach ID`.",
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	for _, tool := range list.Tools {
		offered.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema, Annotations: annotationsOf(tool)}, r.callTool)
	}
	return offered, nil
}

// annotationsOf is nil for a host that gives none, and then a client assumes the worst.
func annotationsOf(tool wire.Tool) *mcp.ToolAnnotations {
	hints := tool.Annotations
	if hints == nil {
		return nil
	}
	return &mcp.ToolAnnotations{
		Title: hints.Title, ReadOnlyHint: hints.ReadOnlyHint, IdempotentHint: hints.IdempotentHint,
		DestructiveHint: &hints.DestructiveHint, OpenWorldHint: &hints.OpenWorldHint,
	}
}

// randomName is short enough for a model or a person to copy.
func randomName() string { return strings.ToLower(rand.Text()[:9]) }
