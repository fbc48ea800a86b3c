package server

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// maxFolders is how many of a client's folders count.
const maxFolders = 1000

// initializeParams is the part of LSP's that matters here. The full type would
// refuse a client over capabilities that chipd never reads.
type initializeParams struct {
	Locale           string            `json:"locale,omitzero"`
	RootURI          string            `json:"rootUri,omitzero"`
	WorkspaceFolders []workspaceFolder `json:"workspaceFolders,omitzero"`
	Capabilities     struct {
		Window struct {
			WorkDoneProgress bool `json:"workDoneProgress,omitzero"`
		} `json:"window,omitzero"`
	} `json:"capabilities,omitzero"`
	Options wire.Options `json:"initializationOptions,omitzero"`
}

type workspaceFolder struct {
	URI string `json:"uri"`
}

// folders returns the workspace, and then the client's other folders.
func (p initializeParams) folders(fallback string) ([]string, error) {
	name, location := "rootUri", p.RootURI
	if len(p.WorkspaceFolders) > 0 {
		name, location = "workspaceFolders[0].uri", p.WorkspaceFolders[0].URI
	}
	path, ok := paths.FromURI(location)
	switch {
	case location == "":
		path = fallback
	case !ok:
		return nil, rpc.Invalid("%s must be the URI of a folder, not %.200q", name, location)
	}
	return withFolders([]string{path}, p.WorkspaceFolders), nil
}

// withFolders adds those that are new and on this machine, up to maxFolders.
func withFolders(folders []string, added []workspaceFolder) []string {
	for _, folder := range added {
		if path, ok := paths.FromURI(folder.URI); ok && !slices.Contains(folders, path) && len(folders) < maxFolders {
			folders = append(folders, path)
		}
	}
	return folders
}

type changeFoldersParams struct {
	Event struct {
		Added   []workspaceFolder `json:"added,omitzero"`
		Removed []workspaceFolder `json:"removed,omitzero"`
	} `json:"event"`
}

// changeFolders never takes the workspace away, which the client's own chats belong to.
func (c *session) changeFolders(_ context.Context, p changeFoldersParams) (any, error) {
	removed, folders := withFolders(nil, p.Event.Removed), c.folders()
	kept := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return folder != folders[0] && slices.Contains(removed, folder)
	})
	c.server.workspaces.setFolders(c.view, c.view.scopeOf(withFolders(kept, p.Event.Added)))
	return nil, nil
}

// folders returns the client's as it spells them, the workspace first. The caller must not change them.
func (c *session) folders() []string { return c.view.scope.Load().spelled }

// initializePatience is how long initialize waits for the login shell, which may
// change the shell that the reply names.
const initializePatience = 500 * time.Millisecond

func (c *session) initialize(ctx context.Context, p initializeParams) (any, error) {
	if c.view != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "initialize came a second time")
	}
	folders, err := p.folders(c.client.Dir)
	if err != nil {
		return nil, err
	}
	settings, err := newSettings(p, folders[0], c.client, c.warn)
	if err != nil {
		return nil, err
	}
	c.settings, c.origin = settings, int(c.server.origins.Add(1))
	view := newView(c, folders)
	if err := c.server.workspaces.enter(view); err != nil {
		settings.stopLogin()
		return nil, err
	}
	c.view = view
	c.server.join(c)
	c.stage.Store(opened)
	c.settings.awaitLogin(ctx, initializePatience)
	return &rpc.Later{Result: c.initializeResult, Done: c.news.begin}, nil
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
