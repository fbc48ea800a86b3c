package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"go.lsp.dev/jsonrpc2"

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

// print escapes the control characters that JSON allows but a terminal obeys.
func (t traced) print(arrow string, message []byte) {
	var line strings.Builder
	for _, r := range string(message) {
		if unicode.IsControl(r) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	fmt.Fprintln(t.out, arrow, line.String())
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
