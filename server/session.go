package server

import (
	"context"
	"io"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/server/internal/tools"
)

// session is one client's connection. Only its handlers change it, and those
// that do run one at a time.
type session struct {
	server    *Server
	client    Client
	conn      *rpc.Conn
	news      *news
	terminals terminalViews
	told      tools.Memory
	exit      func()
	status    int

	stage atomic.Int32 // see opened and shutDown

	// These are set by initialize, before the stage is opened.
	view     *view
	settings *settings
	origin   int
}

// The stages of a session after its first.
const (
	opened = iota + 1
	shutDown
)

type handler func(c *session, ctx context.Context, params []byte) (any, error)

var handlers = map[string]handler{
	protocol.MethodInitialize:                         decoded((*session).initialize),
	protocol.MethodInitialized:                        func(*session, context.Context, []byte) (any, error) { return nil, nil },
	protocol.MethodShutdown:                           (*session).shutdown,
	protocol.MethodWorkspaceExecuteCommand:            decoded((*session).executeCommand),
	protocol.MethodWindowWorkDoneProgressCancel:       decoded((*session).cancelProgress),
	protocol.MethodWorkspaceDidChangeWorkspaceFolders: decoded((*session).changeFolders),

	"task/start":          decoded((*session).start),
	"task/run":            decoded((*session).run),
	"task/output":         decoded((*session).output),
	"task/read":           decoded((*session).read),
	"task/list":           decoded((*session).listTasks),
	"task/cancel":         decoded((*session).cancel),
	"task/interruptAll":   decoded((*session).interruptAll),
	"task/approve":        decoded((*session).approve),
	"task/signal":         decoded((*session).signal),
	"task/background":     decoded((*session).background),
	"task/input":          decoded((*session).input),
	"task/resize":         decoded((*session).resize),
	"task/watch":          decoded((*session).watch),
	"task/unwatch":        decoded((*session).unwatch),
	"chat/follow":         decoded((*session).followChat),
	"chat/directory":      decoded((*session).chatDirectory),
	"chat/close":          decoded((*session).closeChat),
	"chips/list":          decoded((*session).listChips),
	"chips/dismiss":       decoded((*session).dismiss),
	"attachments/prepare": decoded((*session).prepare),
	"attachments/commit":  decoded((*session).commit),
	"attachments/release": decoded((*session).release),
	"rules/list":          decoded((*session).listRules),
	"rules/remove":        decoded((*session).removeRule),
	"tools/list":          decoded((*session).listTools),
	"tools/call":          decoded((*session).callTool),
}

func decoded[P any](handle func(*session, context.Context, P) (any, error)) handler {
	return func(c *session, ctx context.Context, raw []byte) (any, error) {
		var params P
		if err := rpc.Decode(raw, &params); err != nil {
			return nil, err
		}
		return handle(c, ctx, params)
	}
}

func newSession(server *Server, in io.Reader, out io.Writer, client Client, exit func()) *session {
	c := &session{server: server, client: client, exit: exit, terminals: terminalViews{open: map[string]*terminalView{}}}
	c.news = &news{session: c}
	c.conn = rpc.NewConn(in, out, c.news.fetch, server.config.Log)
	return c
}

// Handle is part of rpc.Handler.
func (c *session) Handle(ctx context.Context, method string, params []byte) (any, error) {
	handle, known := handlers[method]
	stage := c.stage.Load()
	switch {
	case method == protocol.MethodExit:
		c.status = exitStatus(stage == shutDown)
		c.exit()
		return nil, nil
	case stage == shutDown:
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "%.80q came after shutdown", method)
	case stage != opened && method != protocol.MethodInitialize:
		return nil, errNotInitialized(method)
	case !known:
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "unknown method %.80q", method)
	}
	result, err := handle(c, ctx, params)
	return result, withCode(err)
}

func exitStatus(afterShutdown bool) int {
	if afterShutdown {
		return 0
	}
	return 1
}

func errNotInitialized(method string) *jsonrpc2.Error {
	return jsonrpc2.Errorf(jsonrpc2.ServerNotInitialized, "%.80q came before initialize", method)
}

// end follows the last request.
func (c *session) end() {
	if c.view != nil {
		c.server.leave(c)
		c.news.stopWaking()
		c.interruptOwnTasks()
		c.settings.stopLogin()
		defer c.server.workspaces.leave(c.view)
	}
	c.terminals.closeAll()
	c.conn.Close()
	c.terminals.pumps.Wait()
}

// interruptOwnTasks ends the tasks of a client that has the server to itself.
func (c *session) interruptOwnTasks() {
	if !c.server.config.Shared {
		c.view.home.Interrupt()
	}
}
