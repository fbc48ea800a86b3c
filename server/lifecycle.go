package server

import (
	"context"
	"encoding/json"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// initializeParams is the part of LSP's that matters here. The full type would
// refuse a client over capabilities that chipd never reads.
type initializeParams struct {
	Locale           string `json:"locale,omitzero"`
	RootURI          string `json:"rootUri,omitzero"`
	WorkspaceFolders []struct {
		URI string `json:"uri"`
	} `json:"workspaceFolders,omitzero"`
	Capabilities struct {
		Window struct {
			WorkDoneProgress bool `json:"workDoneProgress,omitzero"`
		} `json:"window,omitzero"`
	} `json:"capabilities,omitzero"`
	Options wire.Options `json:"initializationOptions,omitzero"`
}

func (p initializeParams) workspace(fallback string) (string, error) {
	name, location := "rootUri", p.RootURI
	if len(p.WorkspaceFolders) > 0 {
		name, location = "workspaceFolders[0].uri", p.WorkspaceFolders[0].URI
	}
	if location == "" {
		return fallback, nil
	}
	path, ok := paths.FromURI(location)
	if !ok {
		return "", rpc.Invalid("%s must be the URI of a folder, not %.200q", name, location)
	}
	return path, nil
}

// initializePatience is how long initialize waits for the login shell, which may
// change the shell that the reply names.
const initializePatience = 500 * time.Millisecond

func (c *session) initialize(ctx context.Context, p initializeParams) (any, error) {
	if c.manager != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "initialize came a second time")
	}
	settings, err := newSettings(p, c.client, c.warn)
	if err != nil {
		return nil, err
	}
	stored := settings.workspace
	if c.server.config.Shared {
		stored = c.client.Dir
	}
	c.settings, c.manager = settings, c.server.open(stored)
	c.server.join(c)
	c.unsubscribe = c.news.subscribe(c.manager, p.Options.Diagnostics)
	c.stage.Store(opened)
	c.settings.awaitLogin(ctx, initializePatience)
	return &rpc.Later{Result: c.initializeResult, Done: func(bool) { c.news.begin() }}, nil
}

// warn tells the log and the person.
func (c *session) warn(message string) {
	c.server.config.Log.Warn(message)
	c.news.warn(message)
}

func (c *session) initializeResult() any {
	result := protocol.InitializeResult{ServerInfo: protocol.ServerInfo{Name: "chipd", Version: protocol.NewOptional(c.server.config.Version)}}
	result.Capabilities.Experimental = rpc.Marshal(map[string]wire.Capabilities{"chipd": {
		ProtocolVersion: wire.ProtocolVersion,
		Shell:           c.settings.shellName(),
		Features:        wire.Features,
		Sandbox:         c.settings.layers,
		Limits: wire.Limits{
			FrameBytes: rpc.MaxFrame, CommandBytes: tasks.MaxCommandBytes, InputBytes: tasks.MaxInputBytes,
			WorkingTasks: tasks.MaxWorking, ChipsPerChat: tasks.MaxChips, MaxBytes: greatestBudget, UnreadReplyBytes: rpc.MaxUnread,
		},
	}})
	if c.settings.commands {
		result.Capabilities.ExecuteCommandProvider.Commands = []string{commandRun, commandCancel, commandDismiss}
	}
	return lsp(result)
}

// lsp encodes one of LSP's types, which have an encoder of their own.
func lsp(value any) json.RawMessage {
	encoded, err := protocol.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

func (c *session) shutdown(context.Context, []byte) (any, error) {
	c.stage.Store(shutDown)
	c.conn.Leave()
	c.server.leave(c)
	c.news.stopWaking()
	if c.server.config.Shared {
		c.conn.EndWaits()
	}
	return &rpc.Later{
		Wait:   func(context.Context) error { c.interruptOwnTasks(); return nil },
		Result: func() any { return nil },
	}, nil
}
