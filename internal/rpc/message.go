package rpc

import (
	"bytes"
	"encoding/json"

	"go.lsp.dev/jsonrpc2"
)

func parse(body []byte) Incoming {
	if !json.Valid(body) {
		var nothing struct{}
		return refuse(nil, jsonrpc2.Errorf(jsonrpc2.ParseError, "the message is not JSON: %v", json.Unmarshal(body, &nothing)))
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if err != nil {
		return refuse(body, jsonrpc2.Errorf(jsonrpc2.InvalidRequest,
			`expected one object with "jsonrpc": "2.0", a "method" string and an optional integer or string "id", not %.80q`, body))
	}
	return Incoming{Message: message}
}

// refuse answers under the id in the start of the message if there is one, so
// that the client's call does not hang.
func refuse(start []byte, err *jsonrpc2.Error) Incoming {
	return Incoming{Refusal: ErrorFrame(findID(start), err)}
}

// ErrorFrame is the frame of an error response.
func ErrorFrame(id jsonrpc2.ID, err error) []byte {
	return Frame(jsonrpc2.AppendResponse(nil, id, nil, err))
}

func findID(start []byte) jsonrpc2.ID {
	decoder := json.NewDecoder(bytes.NewReader(start))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return jsonrpc2.ID{}
	}
	for {
		var value json.RawMessage
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return jsonrpc2.ID{}
		}
		if key == "id" {
			return parseID(value)
		}
	}
}

// parseID returns the invalid ID for anything but an integer or a string.
func parseID(value json.RawMessage) jsonrpc2.ID {
	var number *int64
	if json.Unmarshal(value, &number) == nil && number != nil {
		return jsonrpc2.NewNumberID(*number)
	}
	var text *string
	if json.Unmarshal(value, &text) == nil && text != nil {
		return jsonrpc2.NewStringID(*text)
	}
	return jsonrpc2.ID{}
}

// Marshal encodes a value of our own types, leaving <, > and & as they are.
func Marshal(value any) []byte {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
}

// Notification is the frame of a notification.
func Notification(method string, params any) []byte {
	return Frame(jsonrpc2.AppendNotification(nil, method, Marshal(params)))
}
