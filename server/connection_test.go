//go:build unix

package server_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

func TestLifecycle(t *testing.T) {
	t.Parallel()
	ed := newSite(t, false).connect()

	assert.EqualValues(t, -32002, ed.Send("task/list", nil).Refusal().Code)
	assert.Contains(t, ed.Send("initialize", P{"initializationOptions": P{"killGraceMs": -1}}).Refusal().Message, "killGraceMs")
	greeting := editortest.Result[struct {
		ServerInfo   struct{ Name, Version string }
		Capabilities struct {
			Experimental struct{ Chipd wire.Capabilities }
		}
	}](ed.Send("initialize", P{"processId": nil, "rootUri": nil, "capabilities": []int{}, "initializationOptions": []int{}}))
	assert.EqualValues(t, -32600, ed.Send("initialize", nil).Refusal().Code)
	ed.Do("shutdown", nil)
	assert.EqualValues(t, -32600, ed.Send("task/list", nil).Refusal().Code)
	ed.Notify("exit", nil)
	ed.AwaitEnd()

	assert.Equal(t, "chipd test", greeting.ServerInfo.Name+" "+greeting.ServerInfo.Version)
	assert.Equal(t, 1, greeting.Capabilities.Experimental.Chipd.ProtocolVersion)
	assert.Regexp(t, "/bash$", greeting.Capabilities.Experimental.Chipd.Shell)
}

func TestWorkspaceIsTheFirstFolderThenTheRoot(t *testing.T) {
	t.Parallel()
	s := newSite(t, true)
	s.write("a b#ü/file", "")
	s.write("root/file", "")
	folder := (&url.URL{Scheme: "file", Path: s.path("a b#ü")}).String()
	for want, params := range map[string]P{
		s.path("a b#ü"): {"workspaceFolders": []P{{"uri": folder, "name": "a"}}, "rootUri": "file://" + s.path("root")},
		s.path("root"):  {"workspaceFolders": []P{}, "rootUri": "file://" + s.path("root") + "/"},
		s.workspace:     {"workspaceFolders": nil},
	} {
		assert.Equal(t, want, s.connect().Initialize(params).Run("pwd").Output)
	}
}

func TestBadMessageGetsAnErrorAndHarmsNothing(t *testing.T) {
	ed := newEditor(t)
	task := ed.StartInBackground("sleep 600")
	frame := func(body string) string { return string(rpc.Frame([]byte(body))) }
	for _, c := range []struct{ input, answer string }{
		{frame(`{"jsonrpc":"2.0","id":"a","method":`), "null -32700"},
		{frame(``), "null -32700"},
		{frame(`{"id":"a","method":"task/list"}`), `"a" -32600`},
		{frame(`{"jsonrpc":"2.0","id":"a"}`), `"a" -32600`},
		{frame(`{"jsonrpc":"2.0","id":"a","method":7}`), `"a" -32600`},
		{frame(`{"jsonrpc":"2.0","id":{},"method":"task/list"}`), `null -32600`},
		{frame(`[]`), "null -32600"},
		{frame(`[{"jsonrpc":"2.0","id":"a","method":"task/list"}]`), "null -32600"},
		{frame(`42`), "null -32600"},
		{frame(`{"jsonrpc":"2.0","id":"a","method":"no/such"}`), `"a" -32601`},
		{frame(`{"jsonrpc":"2.0","id":"a","method":"task/list","params":{"chatId":"` + "\xff" + `"}}`), `"a" -32602`},
		{frame(`{"jsonrpc":"2.0","id":"a","method":"task/list","params":"` + strings.Repeat("x", 8<<20) + `"}`), `"a" -32600`},
		{"Content-Length: many\r\n\r\n{}", "null -32700"},
		{"Content-Type: text/plain\r\n\r\n{}", "null -32700"},
		{`{"jsonrpc":"2.0","id":"a","method":"task/list"}` + "\n", "null -32700"},
		{"Content-Length: 5\r\n\r\n" + `{"too":"short"}`, "null -32700"},
		{"\r\n\n", ""},
		{"content-length:41\nContent-Type: application/vscode-jsonrpc; charset=utf-8\n\n" + `{"jsonrpc":"2.0","id":"a","method":"x/y"}`, `"a" -32601`},
		{frame(`{"jsonrpc":"2.0","method":"no/such"}`), ""},
		{frame(`{"jsonrpc":"2.0","method":"task/cancel","params":{"taskId":"unknown"}}`), ""},
		{frame(`{"jsonrpc":"2.0","method":"$/cancelRequest"}`), ""},
		{frame(`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":99999999999}}`), ""},
		{frame(`{"jsonrpc":"2.0","id":"a","result":null}`), ""},
	} {
		before := len(ed.Messages())

		ed.Write(c.input)
		list := ed.Send("task/list", nil)

		assert.Equal(t, []wire.Task{task}, editortest.Result[wire.TaskList](list).Tasks)
		var answers []string
		for _, message := range ed.Messages()[before:list.Index()] {
			require.NotNil(t, message.Error, "%.80q", c.input)
			answers = append(answers, fmt.Sprintf("%s %d", message.ID, message.Error.Code))
		}
		assert.Equal(t, c.answer, strings.Join(answers, ", "), "%.80q", c.input)
	}
}

func TestRefusalNamesItsCause(t *testing.T) {
	ed := newEditor(t)
	ed.Run("true", P{"taskId": "done"})
	ed.StartInBackground("sleep 600", P{"taskId": "busy"})
	start := func(name string, value any) P { return P{"chatId": "chat", "command": "true", name: value} }
	for _, c := range []struct {
		method string
		params any
		code   int
		cause  string
	}{
		{"task/start", nil, -32602, "chatId is missing"},
		{"task/start", []int{1}, -32602, "params must be an object"},
		{"task/start", start("chatId", ""), -32602, "chatId is empty"},
		{"task/start", start("command", " \n"), -32602, "command is blank"},
		{"task/start", start("command", []string{"ls"}), -32602, `command must be a string, not ["ls"]`},
		{"task/start", start("command", "a\x00b"), -32602, "command must not hold a NUL"},
		{"task/start", start("taskId", "a/b"), -32602, `"a/b"`},
		{"task/start", start("taskId", ""), -32602, "taskId must match"},
		{"task/start", start("taskId", "done"), -32602, `taskId "done" is in use`},
		{"task/start", start("waitMs", "5"), -32602, `waitMs must be an integer, not "5"`},
		{"task/start", start("waitMs", -1), -32602, "waitMs must be at least 0, not -1"},
		{"task/start", start("timeoutMs", 0.5), -32602, "timeoutMs must be an integer"},
		{"task/start", start("cols", 0), -32602, "cols must be from 1 to 1000, not 0"},
		{"task/start", start("maxBytes", 1<<20+1), -32602, "maxBytes"},
		{"task/start", start("delivery", "mail"), -32602, `delivery must be one of attach, wake, silent, not "mail"`},
		{"task/start", start("readyPattern", "("), -32602, "readyPattern"},
		{"task/start", start("env", P{"A": 1}), -32602, "env.A must be a string"},
		{"task/start", start("env", P{"A=B": ""}), -32602, `"A=B"`},
		{"task/start", start("background", "yes"), -32602, "background must be true or false"},
		{"task/output", P{"taskId": "done", "cursor": "nonsense"}, -32602, `cursor "nonsense"`},
		{"task/output", P{"taskId": "done", "cursor": ed.Output("busy").Cursor}, -32602, "not from a report of this task"},
		{"task/output", P{"taskId": "unknown"}, 1001, `"unknown"`},
		{"task/read", P{"taskId": "done", "fromLine": 0}, -32602, "fromLine"},
		{"task/signal", P{"taskId": "busy", "signal": "SIGHUP"}, -32602, `"SIGHUP"`},
		{"task/signal", P{"taskId": "done", "signal": "kill"}, 1002, `"done"`},
		{"task/input", P{"taskId": "done", "text": "y"}, 1002, `"done"`},
		{"task/resize", P{"taskId": "busy", "cols": 80}, -32602, "rows is missing"},
		{"chips/dismiss", P{"taskId": "busy"}, 1002, `"busy"`},
		{"attachments/prepare", P{"chatId": "chat", "maxBytes": 2047}, -32602, "2047"},
		{"attachments/commit", P{"chatId": "chat", "taskIds": []any{"a", 1}}, -32602, "taskIds[1]"},
	} {
		refusal := ed.Send(c.method, c.params).Refusal()

		assert.EqualValues(t, c.code, refusal.Code, refusal.Message)
		assert.Contains(t, refusal.Message, c.cause)
	}
	assert.Len(t, ed.Tasks(), 2)
}

func TestParamsAsClientsWriteThem(t *testing.T) {
	ed := newEditor(t)

	reply := ed.Send("task/start", json.RawMessage(`{"chatId":"c","command":"echo ok","env":[],"cwd":null,"waitMs":5e4,"cols":80.0,"timeoutMs":9007199254740991,"intent":"cut \ud83d","new":{}}`)).Reply()

	assert.Contains(t, string(reply.Result), `"output":"ok"`)
	assert.NotContains(t, string(reply.Result), "null")
	for _, params := range []any{nil, []int{}, P{}} {
		assert.Len(t, editortest.Result[wire.TaskList](ed.Send("task/list", params)).Tasks, 1)
	}
}
