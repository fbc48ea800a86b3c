package proxy

import (
	"context"
	"encoding/json"
	"io"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

// object is a JSON object whose fields pass through as they are, known to this version or not.
type object = map[string]json.RawMessage

// subject is what a request or a notification is about.
type subject struct {
	ChatID string `json:"chatId"`
	TaskID string `json:"taskId"`
}

func subjectOf(params []byte) (s subject) {
	_ = json.Unmarshal(params, &s) // the home host says what is wrong
	return s
}

// router sends each of the editor's messages to the host that it is for. The
// home host, that of the editor's workspace, gets all that no neighbour claims.
// Requests keep their ids, since each goes to one host.
type router struct {
	home       *host.Link
	editor     *editor
	neighbours *neighbours

	mu   sync.Mutex
	open map[jsonrpc2.ID]*jsonrpc2.Call // requests whose reply from the home host needs more work
}

func newRouter(home *host.Link, editor *editor) *router {
	return &router{home: home, editor: editor, neighbours: newNeighbours(home.Host, editor), open: map[jsonrpc2.ID]*jsonrpc2.Call{}}
}

// readEditor returns when the editor's input ends, or the home host is gone.
func (r *router) readEditor(in io.Reader) {
	reader := rpc.NewReader(in)
	for {
		incoming, err := reader.Next()
		if err != nil {
			return
		}
		if incoming.Message == nil {
			r.editor.post(incoming.Refusal)
			continue
		}
		if request, ok := incoming.Message.(jsonrpc2.RequestMessage); ok && r.divert(request) {
			continue
		}
		if _, err := r.home.Write(rpc.Frame(jsonrpc2.AppendMessage(nil, incoming.Message))); err != nil {
			return
		}
	}
}

// divert reports whether the request was not for the home host, and has been dealt with.
func (r *router) divert(request jsonrpc2.RequestMessage) bool {
	switch request.Method() {
	case protocol.MethodInitialize:
		if r.refuseUnguarded(request) {
			return true
		}
		r.awaitReply(request)
	case protocol.MethodShutdown:
		r.neighbours.close()
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		r.neighbours.changeFolders(request.Params())
	case protocol.MethodCancelRequest, "attachments/release": // any host but the right one ignores these
		r.neighbours.broadcast(rpc.Frame(jsonrpc2.AppendNotification(nil, request.Method(), request.Params())))
	case "chips/list", "task/list":
		if subjectOf(request.Params()).ChatID != "" {
			return r.neighbours.forward(request)
		}
		r.awaitReply(request)
	default:
		return r.neighbours.forward(request)
	}
	return false
}

// refuseUnguarded reports whether the editor asks for the guard of a host that would ignore that.
func (r *router) refuseUnguarded(initialize jsonrpc2.RequestMessage) bool {
	err := r.home.Require(vitalFeatures(initialize.Params())...)
	if call, ok := initialize.(*jsonrpc2.Call); ok && err != nil {
		r.editor.post(rpc.ErrorFrame(call.ID(), jsonrpc2.NewError(jsonrpc2.InternalError, err.Error())))
	}
	return err != nil
}

// vitalFeatures returns those that an editor asks for, and without which it had better not start.
func vitalFeatures(initialize []byte) []string {
	var params struct{ InitializationOptions struct{ Guard bool } }
	_ = json.Unmarshal(initialize, &params) // the host says what is wrong
	if params.InitializationOptions.Guard {
		return []string{"guard"}
	}
	return nil
}

func (r *router) awaitReply(request jsonrpc2.RequestMessage) {
	if call, ok := request.(*jsonrpc2.Call); ok {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.open[call.ID()] = call
	}
}

// fromHome passes a message of the home host on, and fails if the editor is
// gone. It blocks while the neighbours are asked for their part of a list.
func (r *router) fromHome(ctx context.Context, body []byte) error {
	call, reply := r.answeredBy(body)
	switch {
	case call == nil || reply.Err() != nil:
		return r.editor.send(body)
	case call.Method() == protocol.MethodInitialize:
		err := r.editor.send(body)
		if lack := r.home.Require(wire.Features...); lack != nil {
			r.editor.warn(lack.Error())
		}
		r.neighbours.start(ctx, call.Params())
		return err
	}
	return r.editor.send(jsonrpc2.AppendResponse(nil, call.ID(), r.neighbours.addToList(call.Method(), reply.Result()), nil))
}

// answeredBy returns the open request that the message is the reply to, if any.
func (r *router) answeredBy(body []byte) (*jsonrpc2.Call, *jsonrpc2.Response) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.open) == 0 {
		return nil, nil
	}
	message, _ := jsonrpc2.DecodeMessage(body) // a host sends nothing else
	reply, ok := message.(*jsonrpc2.Response)
	if !ok {
		return nil, nil
	}
	call := r.open[reply.ID()]
	delete(r.open, reply.ID())
	return call, reply
}
