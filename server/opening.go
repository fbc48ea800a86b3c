package server

import (
	"bytes"
	"io"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/rpc"
)

// Opening is the start of a connection, up to its initialize request.
type Opening struct {
	Workspace string
	// Rest is the input from that request on; nil if the client left before it.
	Rest io.Reader
	// Status is the exit status for a client that left.
	Status int

	id  jsonrpc2.ID
	out io.Writer
}

// Open answers a client as a server would until it initializes, for a
// forwarder that needs the workspace to find a host. dir is the default one.
func Open(in io.Reader, out io.Writer, dir string) Opening {
	reader := rpc.NewReader(in)
	for {
		incoming, err := reader.Next()
		if err != nil {
			return Opening{}
		}
		refusal := incoming.Refusal
		if request, ok := incoming.Message.(jsonrpc2.RequestMessage); ok && request.Method() == protocol.MethodExit {
			return Opening{Status: exitStatus(false)}
		}
		if call, ok := incoming.Message.(*jsonrpc2.Call); ok {
			workspace, err := workspaceOf(call, dir)
			if err == nil {
				first := bytes.NewReader(rpc.Frame(jsonrpc2.AppendMessage(nil, call)))
				return Opening{Workspace: workspace, Rest: io.MultiReader(first, reader), id: call.ID(), out: out}
			}
			refusal = rpc.ErrorFrame(call.ID(), err)
		}
		if _, err := out.Write(refusal); err != nil {
			return Opening{}
		}
	}
}

func workspaceOf(call *jsonrpc2.Call, dir string) (string, error) {
	if call.Method() != protocol.MethodInitialize {
		return "", errNotInitialized(call.Method())
	}
	var params initializeParams
	if err := rpc.Decode(call.Params(), &params); err != nil {
		return "", err
	}
	return params.workspace(dir)
}

// Refuse answers the initialize request with an error, for the editor to show.
func (o Opening) Refuse(cause error) {
	_, _ = o.out.Write(rpc.ErrorFrame(o.id, jsonrpc2.NewError(jsonrpc2.InternalError, cause.Error()))) // the caller reports it too
}
