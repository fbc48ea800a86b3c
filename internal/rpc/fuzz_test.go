package rpc

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/wire"
)

const request = `{"jsonrpc":"2.0","id":"last","method":"task/list"}`

// readAll returns what the reader makes of a stream, each refusal checked to be a response.
func readAll(t *testing.T, stream io.Reader) (read []string) {
	for reader := NewReader(stream); ; {
		in, err := reader.Next()
		if err != nil {
			return read
		}
		if in.Message != nil {
			read = append(read, string(jsonrpc2.AppendMessage(nil, in.Message)))
			continue
		}
		_, body, _ := bytes.Cut(in.Refusal, []byte("\r\n\r\n"))
		var response struct{ Error jsonrpc2.Error }
		require.NoError(t, json.Unmarshal(body, &response))
		require.Contains(t, []jsonrpc2.Code{jsonrpc2.ParseError, jsonrpc2.InvalidRequest}, response.Error.Code)
		require.True(t, utf8.Valid(body))
		read = append(read, string(body))
	}
}

func FuzzFraming(f *testing.F) {
	for _, seed := range []string{
		"", "\r\n", request, request + "\n", "Content-Length: -1\r\n\r\n", "Content-Length: 99999999999999999999\r\n\r\n",
		"A: b\r\n\r\n", string(Frame([]byte(request))), "Content-Length: 9000000\r\n\r\n{\"id\":1", `{"id":"\ud83d","jsonrpc":"2.0"}`,
		strings.Repeat("x", 4090),
	} {
		f.Add([]byte(seed))
	}
	last := Frame([]byte(request))
	f.Fuzz(func(t *testing.T, data []byte) {
		require.Equal(t, readAll(t, bytes.NewReader(data)), readAll(t, iotest.OneByteReader(bytes.NewReader(data))))

		framed := readAll(t, bytes.NewReader(append(Frame(data), last...)))
		require.Len(t, framed, 2, "whatever is in a frame, the next is read")
		require.JSONEq(t, request, framed[1])

		if !bytes.Contains(bytes.ToLower(data), []byte(lengthHeader)) {
			read := readAll(t, io.MultiReader(bytes.NewReader(data), bytes.NewReader(last)))
			require.JSONEq(t, request, read[len(read)-1], "whatever is before a frame, it is read")
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{``, `null`, `[]`, `{"chatId":"c","command":"x","env":{"A":null},"waitMs":1e3}`, `{"taskIds":[null],"arguments":[1]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, params []byte) {
		for _, method := range wire.Requests {
			if method.Params == nil {
				continue
			}
			if err := Decode(params, reflect.New(reflect.TypeOf(method.Params)).Interface()); err != nil {
				require.ErrorIs(t, err, jsonrpc2.ErrInvalidParams)
			}
		}
	})
}
