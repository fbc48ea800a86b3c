package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

// traced prints the messages of a stream.
type traced struct {
	jsonrpc2.Stream
	out io.Writer
}

func (t traced) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	message, n, err := t.Stream.Read(ctx)
	if err == nil {
		t.print("<--", jsonrpc2.AppendMessage(nil, message))
	}
	return message, n, err
}

func (t traced) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	t.print("-->", withoutSecret(jsonrpc2.AppendMessage(nil, message)))
	return t.Stream.Write(ctx, message)
}

func (t traced) print(arrow string, message []byte) {
	fmt.Fprintln(t.out, arrow, escape.JSON(string(message)))
}

func withoutSecret(message []byte) []byte {
	var call struct {
		ID     int64
		Method string
		Params wire.InputParams
	}
	if json.Unmarshal(message, &call) != nil || !call.Params.Secret {
		return message
	}
	call.Params.Text = "[redacted]"
	return jsonrpc2.AppendCall(nil, jsonrpc2.NewNumberID(call.ID), call.Method, rpc.Marshal(call.Params))
}
