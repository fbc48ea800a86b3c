//go:build unix

package server_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server"
)

// lspMethods are the handlers whose shapes are LSP's, and so not in package wire.
var lspMethods = []string{
	protocol.MethodInitialize, protocol.MethodInitialized, protocol.MethodShutdown,
	protocol.MethodWorkspaceExecuteCommand, protocol.MethodWindowWorkDoneProgressCancel, protocol.MethodWorkspaceDidChangeWorkspaceFolders,
}

// repoText returns the files that match, joined.
func repoText(t *testing.T, pattern string) string {
	paths, err := filepath.Glob(filepath.Join("..", pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "nothing matches %s", pattern)
	var all []byte
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		all = append(all, text...)
	}
	return string(all)
}

// captured returns the first group of every match, of which there must be some.
func captured(t *testing.T, pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	require.NotEmpty(t, groups, "nothing matches %s", pattern)
	return groups
}

// docPage is a page whose sections go by their heading, or by each name in backticks in it.
type docPage struct {
	t        *testing.T
	path     string
	sections map[string]string
}

func readDocPage(t *testing.T, path string) docPage {
	page := docPage{t, path, map[string]string{}}
	for _, section := range regexp.MustCompile(`(?m)^#{2,} `).Split(repoText(t, path), -1)[1:] {
		heading, body, _ := strings.Cut(section, "\n")
		for i, name := range strings.Split(heading, "`") {
			if i%2 == 1 || name == heading {
				page.sections[name] = body
			}
		}
	}
	return page
}

func (p docPage) needs(section string, names ...string) {
	p.t.Helper()
	body, ok := p.sections[section]
	if !assert.True(p.t, ok, "add a section with the heading `%s` to %s", section, p.path) {
		return
	}
	for _, name := range names {
		found := strings.Contains(body, "`"+name+"`") || strings.Contains(body, "`"+name+"?`")
		assert.True(p.t, found, "describe `%s` in the section %q of %s", name, section, p.path)
	}
}

// needsShape looks for a type's fields and enum values in the section that has
// its name or, without one, in the section that uses it.
func (p docPage) needsShape(section string, shape reflect.Type) {
	for shape != nil && (shape.Kind() == reflect.Pointer || shape.Kind() == reflect.Slice) {
		shape = shape.Elem()
	}
	if shape == nil || shape.Kind() != reflect.Struct || shape == reflect.TypeFor[time.Time]() {
		return
	}
	if _, own := p.sections[shape.Name()]; own {
		section = shape.Name()
	}
	for field := range shape.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		p.needs(section, name)
		if enum, ok := field.Tag.Lookup("enum"); ok {
			p.needs(section, strings.Split(enum, ",")...)
		}
		p.needsShape(section, field.Type)
	}
}

func TestDocsHandlersAndWireAgreeOnTheMethods(t *testing.T) {
	listed := slices.Clone(lspMethods)
	for _, request := range wire.Requests {
		listed = append(listed, request.Name)
	}
	assert.ElementsMatch(t, listed, server.HandledMethods(), "give wire.Requests and the server's handlers the same methods")

	var notifications []string
	for _, notification := range wire.Notifications {
		notifications = append(notifications, notification.Name)
	}
	sent := captured(t, `rpc\.Notification\("([^"]+)"`, repoText(t, "server/*.go"))
	assert.Subset(t, notifications, sent, "add what the server sends to wire.Notifications")
	assert.Subset(t, append(sent, protocol.MethodWindowShowMessage), notifications, "remove from wire.Notifications what the server never sends")

	known := slices.Concat(listed, notifications)
	for _, method := range captured(t, "`((?:task|chat|chips|attachments|tools)/\\w+)`", repoText(t, "docs/protocol.md")) {
		assert.Contains(t, known, method, "remove `%s` from docs/protocol.md", method)
	}
}

func TestDocsDescribeEveryMethodFieldAndEnumValue(t *testing.T) {
	page := readDocPage(t, "docs/protocol.md")

	for _, method := range slices.Concat(wire.Requests, wire.Notifications) {
		page.needs(method.Name)
		page.needsShape(method.Name, reflect.TypeOf(method.Params))
		page.needsShape(method.Name, reflect.TypeOf(method.Result))
	}
	for _, method := range append([]string{protocol.MethodExit, protocol.MethodCancelRequest}, lspMethods...) {
		page.needs(method)
	}
	page.needsShape(protocol.MethodInitialize, reflect.TypeFor[wire.Options]())
	page.needsShape(protocol.MethodInitialize, reflect.TypeFor[wire.Capabilities]())
}

func TestDocsListEveryErrorCode(t *testing.T) {
	codes := captured(t, `Code\w+ += (\d+)`, repoText(t, "internal/wire/wire.go"))
	for _, code := range []jsonrpc2.Code{
		jsonrpc2.ParseError, jsonrpc2.InvalidRequest, jsonrpc2.MethodNotFound, jsonrpc2.InvalidParams,
		jsonrpc2.InternalError, jsonrpc2.ServerNotInitialized, protocol.CodeRequestCancelled,
	} {
		codes = append(codes, strconv.Itoa(int(code)))
	}

	listed := captured(t, `(?m)^\| (-?\d+) \|`, readDocPage(t, "docs/protocol.md").sections["Errors"])

	assert.ElementsMatch(t, codes, listed, "give each code one row under Errors in docs/protocol.md")
}

func TestDocsDescribeEveryToolArgumentAndResultField(t *testing.T) {
	page := readDocPage(t, "docs/tools.md")

	for _, tool := range newEditor(t, takesWakes).listTools() {
		page.needs(tool.Name)
		for name, property := range toolSchema(t, tool).Properties {
			page.needs(tool.Name, name)
			for _, value := range property.Enum {
				page.needs(tool.Name, value.(string))
			}
		}
	}
	for file, section := range map[string]string{"result.go": "Results", "list.go": "process_list", "signal.go": "process_signal"} {
		page.needs(section, captured(t, `json:"(\w+)`, repoText(t, "server/internal/tools/"+file))...)
	}
}

func TestDocsShowARealToolRefusal(t *testing.T) {
	assert.Contains(t, readDocPage(t, "docs/tools.md").sections["Wrong arguments"], newEditor(t).useTool("execute", P{}).Text)
}

func TestDocsQuoteTheExamplesVerbatim(t *testing.T) {
	unindented := func(code string) string { return regexp.MustCompile(`(?m)^ +`).ReplaceAllString(code, "") }
	quotation := regexp.MustCompile("(?s)(?:<!-- (\\S+) -->\n)?```ts\n(.*?)```")

	for _, match := range quotation.FindAllStringSubmatch(repoText(t, "docs/guide.md"), -1) {
		file, code := match[1], match[2]
		require.NotEmpty(t, file, "move this to docs/examples, and name its file in a comment before the block:\n%s", code)
		found := strings.Contains(unindented(repoText(t, "docs/"+file)), unindented(code))
		assert.True(t, found, "copy the quotation of docs/%s into its page again", file)
	}
}

// fitsExample reports whether a JSON value is as the docs show it, where "…"
// stands for any value, and as a key for further fields.
func fitsExample(shown, got any) bool {
	switch shown := shown.(type) {
	case map[string]any:
		fields, ok := got.(map[string]any)
		for name, value := range shown {
			field, present := fields[name]
			ok = ok && (name == "…" || present && fitsExample(value, field))
		}
		return ok && (shown["…"] != nil || len(fields) == len(shown))
	case []any:
		elements, ok := got.([]any)
		return ok && slices.EqualFunc(shown, elements, fitsExample)
	default:
		return shown == "…" || shown == got
	}
}

// asSent returns the message as the JSON value that it came from.
func asSent(t *testing.T, m editortest.Message) (value any) {
	fields := P{"jsonrpc": "2.0"}
	switch {
	case m.Method != "":
		fields["method"], fields["params"] = m.Method, m.Params
	case m.Error != nil:
		fields["id"], fields["error"] = m.ID, P{"code": m.Error.Code, "message": m.Error.Message}
	default:
		fields["id"], fields["result"] = m.ID, m.Result
	}
	text, err := json.Marshal(fields)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &value))
	return value
}

func TestDocsExampleExchangeIsWhatTheServerDoes(t *testing.T) {
	t.Parallel()
	ed := newSite(t, false).connect()
	example := readDocPage(t, "docs/protocol.md").sections["An example exchange"]

	var leased struct{ LeaseID string }
	for _, line := range captured(t, `(?m)^((?:-->|<--) .*(?:\n .*)*)`, example) {
		arrow, message, _ := strings.Cut(line, " ")
		if arrow == "-->" {
			ed.WriteFrame(strings.ReplaceAll(message, `"leaseId": "…"`, `"leaseId": "`+leased.LeaseID+`"`))
			continue
		}
		var shown any
		require.NoError(t, json.Unmarshal([]byte(message), &shown), message)
		ed.Await("this message of docs/protocol.md; correct it there:\n"+message, func(m editortest.Message) bool {
			_ = json.Unmarshal(m.Result, &leased) // most messages have none
			return fitsExample(shown, asSent(t, m))
		})
	}
	ed.AwaitEnd()
}
