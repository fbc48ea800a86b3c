//go:build unix

package server_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// longWait is a tool's wait that only a failing test uses up.
const longWait = "55s"

// toolAnswer is a tool's result, with its data decoded.
type toolAnswer struct {
	wire.CallResult
	fields P
}

func (a toolAnswer) str(name string) string {
	text, _ := a.fields[name].(string)
	return text
}

func (a toolAnswer) id() string { return a.str("background_process_id") }

// shape names the fields beyond those that most results have, with the value
// of those that are a truth or a number.
func (a toolAnswer) shape() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(a.fields)) {
		switch value := a.fields[name].(type) {
		case bool, float64:
			text, _ := json.Marshal(value)
			parts = append(parts, name+"="+string(text))
		default:
			parts = append(parts, name)
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool {
		return slices.Contains([]string{"status", "output", "command", "note"}, part) || strings.HasPrefix(part, "wall_duration_ms=")
	}), " ")
}

func (ed *editor) sendTool(name string, arguments any, more ...P) editortest.Call {
	params := P{"chatId": ed.Chat, "name": name, "arguments": arguments}
	for _, extra := range more {
		maps.Copy(params, extra)
	}
	return ed.Send("tools/call", params)
}

func (ed *editor) toolAnswer(call editortest.Call) toolAnswer {
	ed.t.Helper()
	answer := toolAnswer{CallResult: editortest.Result[wire.CallResult](call)}
	require.NoError(ed.t, json.Unmarshal(answer.Data, &answer.fields))
	return answer
}

func (ed *editor) useTool(name string, arguments any, more ...P) toolAnswer {
	ed.t.Helper()
	return ed.toolAnswer(ed.sendTool(name, arguments, more...))
}

// execute waits until the command finishes, is ready or asks.
func (ed *editor) execute(command string) toolAnswer {
	ed.t.Helper()
	return ed.useTool("execute", P{"command": command, "timeout": longWait})
}

// executeInBackground returns the id of the process, whose output the model has not read.
func (ed *editor) executeInBackground(command string) string {
	ed.t.Helper()
	return ed.useTool("execute", P{"command": command, "run_in_background": true}).id()
}

// readProcess waits until the process finishes, asks or prints a match of until.
func (ed *editor) readProcess(id, until string) toolAnswer {
	ed.t.Helper()
	return ed.useTool("process_output", P{"process_id": id, "wait_timeout": longWait, "until": until})
}

func (ed *editor) listTools() []wire.Tool {
	ed.t.Helper()
	return editortest.Result[wire.ToolList](ed.Send("tools/list", nil)).Tools
}

func toolSchema(t *testing.T, tool wire.Tool) *jsonschema.Schema {
	schema := new(jsonschema.Schema)
	require.NoError(t, json.Unmarshal(tool.InputSchema, schema))
	return schema
}

func TestToolSchemasDescribeEveryArgument(t *testing.T) {
	want := map[string]struct{ required, optional []string }{
		"execute":        {[]string{"command"}, []string{"model_intent", "workdir", "timeout", "run_in_background", "ready_pattern", "terminal", "max_bytes"}},
		"process_output": {[]string{"process_id"}, []string{"wait_timeout", "model_intent", "until", "from_line", "pattern", "max_bytes"}},
		"process_list":   {},
		"process_signal": {[]string{"process_id", "signal"}, nil},
		"process_input":  {[]string{"process_id"}, []string{"text", "eof", "wait_timeout", "until", "max_bytes"}},
	}
	tools := newEditor(t).listTools()

	require.Len(t, tools, len(want))
	for _, tool := range tools {
		require.Contains(t, want, tool.Name)
		schema, arguments := toolSchema(t, tool), want[tool.Name]
		assert.Equal(t, "object", schema.Type)
		assert.NotNil(t, schema.Properties, "model APIs insist on properties, even if empty")
		assert.ElementsMatch(t, arguments.required, schema.Required, tool.Name)
		assert.ElementsMatch(t, slices.Concat(arguments.required, arguments.optional), slices.Collect(maps.Keys(schema.Properties)), tool.Name)
		for name, property := range schema.Properties {
			assert.NotEmpty(t, property.Description, "%s.%s", tool.Name, name)
			assert.Contains(t, []string{"string", "boolean", "integer"}, property.Type, "%s.%s", tool.Name, name)
		}
		if tool.Name == "process_signal" {
			assert.Equal(t, []any{"interrupt", "terminate", "kill"}, schema.Properties["signal"].Enum)
		}
	}
}

func TestExecuteDescriptionTellsWhatAModelCannotGuess(t *testing.T) {
	tool := newEditor(t, P{"shell": "/bin/sh"}).listTools()[0]

	for _, fact := range []string{"(sh -c)", "Nothing carries over", "run_in_background for dev servers", "need not poll"} {
		assert.Contains(t, tool.Description, fact)
	}
	assert.Regexp(t, `present-participle.*neither the command nor the word "background"`, toolSchema(t, tool).Properties["model_intent"].Description)
}

func TestWrongToolArgumentsGetAMessageThatCorrectsThem(t *testing.T) {
	ed := newEditor(t)
	id := ed.executeInBackground("sleep 600")
	for _, c := range []struct {
		tool      string
		arguments any
		message   string
	}{
		{"execute", nil, "^command is missing. The arguments are: command, model_intent"},
		{"execute", P{"cmd": "ls"}, "^command is missing"},
		{"execute", P{"command": " \n"}, "^command is blank"},
		{"execute", P{"command": []string{"ls"}}, `^command must be a string, not \["ls"\]`},
		{"execute", P{"command": "ls", "timeout": "soon"}, `^timeout must be a duration such as "30s" or "5m", not "soon"`},
		{"execute", P{"command": "ls", "timeout": -1}, "^timeout must be a duration"},
		{"execute", P{"command": "ls", "run_in_background": "yes"}, "^run_in_background must be true or false"},
		{"execute", P{"command": "ls", "ready_pattern": "(?=x)"}, "^ready_pattern is not a regular expression in RE2"},
		{"execute", P{"command": "ls", "cwd": "sub"}, `no argument "cwd"; use workdir`},
		{"execute", P{"command": "ls", "is_background": true}, "use run_in_background"},
		{"execute", "ls", "must be one JSON object, not ls"},
		{"execute", `{"command": "ls`, "must be one JSON object"},
		{"execute", `{"command": "ls"}{"command": "pwd"}`, "must be one JSON object"},
		{"execute", []string{"ls"}, "must be one JSON object"},
		{"process_output", P{}, "^process_id is missing"},
		{"process_output", P{"process_id": "nothing"}, `no process "nothing"; process_list gives`},
		{"process_output", P{"process_id": id, "until": "("}, "^until is not a regular expression"},
		{"process_output", P{"process_id": id, "pattern": "*"}, "^pattern is not a regular expression"},
		{"process_output", P{"process_id": id, "from_line": -5}, "^from_line counts from 1"},
		{"process_signal", P{"process_id": id, "signal": "SIGTERM"}, "^signal must be one of interrupt, terminate, kill"},
		{"process_input", P{"process_id": id}, "^give text, eof or both"},
	} {
		answer := ed.useTool(c.tool, c.arguments)

		assert.True(t, answer.IsError, answer.Text)
		assert.Equal(t, "error success=false", answer.shape())
		assert.Regexp(t, c.message, answer.str("error"))
		assert.Equal(t, wire.Row{Label: "Failed to call " + c.tool, Failed: true}, answer.Row)
	}
	tasks := ed.Tasks()
	require.Len(t, tasks, 1)
	assert.Equal(t, "working", tasks[0].Status)
}

func TestToolArgumentsAreTakenAsModelsWriteThem(t *testing.T) {
	ed := newEditor(t)
	for _, arguments := range []any{
		`{"command": "echo hi", "timeout": "55s"}`,
		P{"command": "echo hi", "timeout": 55},
		P{"command": "echo hi", "timeout": 54.5},
		P{"command": "echo hi", "timeout": "55"},
		P{"command": "echo hi", "timeout": "1 M"},
		P{"command": "echo hi", "timeout": 1e30},
		P{"command": "echo hi", "timeout": longWait, "workdir": "", "ready_pattern": nil, "run_in_background": false},
	} {
		assert.Equal(t, "hi", ed.useTool("execute", arguments).str("output"), arguments)
	}
	for _, none := range []any{nil, P{}, []any{}, "", "{}"} {
		assert.False(t, ed.useTool("process_list", none).IsError, none)
	}
}

func TestToolDurationAsANumberIsInSeconds(t *testing.T) {
	answer := newEditor(t).useTool("execute", P{"command": "sleep 600", "timeout": 0.2})

	assert.GreaterOrEqual(t, answer.fields["wall_duration_ms"], 200.0)
	assert.Equal(t, true, answer.fields["running"])
}

func TestUnknownToolArgumentIsIgnoredAndNamed(t *testing.T) {
	answer := newEditor(t).useTool("execute", P{"command": "echo hi", "timeout": longWait, "description": "greeting"})

	assert.Equal(t, "hi", answer.str("output"))
	assert.Contains(t, answer.str("note"), "Ignored unknown arguments: description.")
}

func TestEditorsMistakeInAToolCallIsAProtocolError(t *testing.T) {
	ed := newEditor(t)
	assert.Equal(t, "mine", ed.useTool("execute", P{"command": "true"}, P{"taskId": "mine"}).Task.ID)

	for message, call := range map[string]editortest.Call{
		`not "bash"`:        ed.sendTool("bash", P{}),
		`"mine" is in use`:  ed.sendTool("execute", P{"command": "true"}, P{"taskId": "mine"}),
		"taskId must match": ed.sendTool("execute", P{"command": "true"}, P{"taskId": "a b"}),
		"chatId is missing": ed.sendTool("process_list", nil, P{"chatId": nil}),
	} {
		refusal := call.Refusal()
		assert.Equal(t, jsonrpc2.InvalidParams, refusal.Code)
		assert.Contains(t, refusal.Message, message)
	}
}

func TestToolsSeeTheirOwnChatOnly(t *testing.T) {
	ed := newEditor(t)
	id := ed.executeInBackground("sleep 600")
	other := P{"chatId": "other"}

	assert.JSONEq(t, `{"processes": []}`, string(ed.useTool("process_list", nil, other).Data))
	for tool, arguments := range map[string]P{
		"process_output": {"process_id": id},
		"process_signal": {"process_id": id, "signal": "kill"},
		"process_input":  {"process_id": id, "text": "x"},
	} {
		answer := ed.useTool(tool, arguments, other)
		assert.Contains(t, answer.str("error"), "this chat has no process")
		assert.Nil(t, answer.Task)
	}
	assert.Equal(t, "working", ed.Tasks()[0].Status)
}

func TestToolResultsAndRowsHoldNoSecret(t *testing.T) {
	secret := strings.Repeat("s3cr", 5)
	ed := newEditor(t, P{"env": P{"DEMO_TOKEN": secret}})
	ran := ed.useTool("execute", P{"command": "echo " + secret, "model_intent": "Showing " + secret, "timeout": longWait})
	ed.useTool("execute", P{"command": secret, "workdir": secret})
	ed.useTool("execute", "echo "+secret)
	ed.useTool("process_output", P{"process_id": ran.Task.ID, "from_line": 1, "model_intent": "Finding " + secret})
	ed.useTool("process_output", P{"process_id": secret})
	ed.useTool("process_list", nil)

	assert.Equal(t, "[redacted]", ran.str("output"))
	for _, message := range ed.Messages() {
		assert.NotContains(t, string(message.Result)+string(message.Params), secret)
	}
}
