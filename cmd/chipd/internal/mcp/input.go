package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const notAMessage = `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"a line was no JSON-RPC message, and was skipped"}}` + "\n"

// onlyMessages returns the input without the lines on which the SDK would end
// the session, and answers those. out must keep concurrent writes apart, as a
// file does. The goroutine that reads lasts as long as the input.
func onlyMessages(in io.Reader, out io.Writer) io.ReadCloser {
	messages, passed := io.Pipe()
	go func() {
		lines := bufio.NewScanner(in)
		lines.Buffer(nil, mcp.DefaultMaxLineLength)
		for lines.Scan() {
			line := bytes.TrimSpace(lines.Bytes())
			// A stream that is closed shows on the SDK's side.
			switch {
			case len(line) == 0:
			case isMessage(line):
				_, _ = io.WriteString(passed, string(line)+"\n")
			default:
				_, _ = io.WriteString(out, notAMessage)
			}
		}
		passed.CloseWithError(lines.Err())
	}()
	return messages
}

// isMessage also takes a batch of them.
func isMessage(line []byte) bool {
	var batch []json.RawMessage
	if json.Unmarshal(line, &batch) != nil {
		batch = []json.RawMessage{line}
	}
	for _, message := range batch {
		if _, err := jsonrpc.DecodeMessage(message); err != nil || !json.Valid(message) {
			return false
		}
	}
	return len(batch) > 0
}
