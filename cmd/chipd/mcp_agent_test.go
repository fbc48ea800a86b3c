//go:build unix

package main

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

// mcpAgent drives chipd mcp line by line, so that a test decides the order of
// a cancellation and a result. Anything but JSON on stdout fails the test.
type mcpAgent struct {
	t       *testing.T
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	stdout  *os.File
	decoder *json.Decoder
	lastID  int
	seen    []mcpMessage
}

type mcpMessage struct {
	ID     int
	Params struct {
		Progress float64
		Message  string
	}
	Result json.RawMessage
	Error  *struct{ Code int }
}

type mcpResult struct {
	Content []struct{ Text string }
	IsError bool
	Meta    struct {
		Data json.RawMessage `json:"chipd/data"`
	} `json:"_meta"`
}

func (p *place) agent(flags ...string) *mcpAgent { return p.namedAgent("test-agent", flags...) }

func (p *place) namedAgent(name string, flags ...string) *mcpAgent {
	a := &mcpAgent{t: p.t, cmd: p.chipd(append([]string{"mcp"}, flags...)...)}
	stdout, theirs, err := os.Pipe()
	require.NoError(p.t, err)
	defer theirs.Close()
	a.stdin, err = a.cmd.StdinPipe()
	require.NoError(p.t, err)
	var stderr strings.Builder
	a.cmd.Stdout, a.cmd.Stderr, a.stdout, a.decoder = theirs, &stderr, stdout, json.NewDecoder(stdout)
	require.NoError(p.t, a.cmd.Start())
	p.t.Cleanup(func() {
		defer stdout.Close()
		a.leave()
		assert.Empty(p.t, stderr.String())
	})
	a.reply(a.request("initialize", P{"protocolVersion": "2025-06-18", "capabilities": P{}, "clientInfo": P{"name": name, "version": "1"}}))
	a.write(P{"method": "notifications/initialized"})
	return a
}

// leave closes stdin and returns the exit status.
func (a *mcpAgent) leave() int {
	a.stdin.Close()
	_ = a.cmd.Wait() // the status tells
	return a.cmd.ProcessState.ExitCode()
}

func (a *mcpAgent) write(message P) {
	message["jsonrpc"] = "2.0"
	require.NoError(a.t, json.NewEncoder(a.stdin).Encode(message))
}

func (a *mcpAgent) request(method string, params P) (id int) {
	a.lastID++
	a.write(P{"id": a.lastID, "method": method, "params": params})
	return a.lastID
}

func (a *mcpAgent) send(tool string, arguments P) (id int) {
	return a.request("tools/call", P{"name": tool, "arguments": arguments, "_meta": P{"progressToken": a.lastID + 1}})
}

func (a *mcpAgent) cancel(id int) {
	a.write(P{"method": "notifications/cancelled", "params": P{"requestId": id}})
}

// await returns the first message, past or future, that matches.
func (a *mcpAgent) await(matches func(mcpMessage) bool) mcpMessage {
	a.t.Helper()
	require.NoError(a.t, a.stdout.SetReadDeadline(time.Now().Add(editortest.Patience)))
	for i := 0; ; i++ {
		if i == len(a.seen) {
			a.seen = append(a.seen, mcpMessage{})
			require.NoError(a.t, a.decoder.Decode(&a.seen[i]))
		}
		if matches(a.seen[i]) {
			return a.seen[i]
		}
	}
}

func (a *mcpAgent) reply(id int) mcpMessage {
	a.t.Helper()
	return a.await(func(m mcpMessage) bool { return m.ID == id })
}

func (a *mcpAgent) result(id int) (result mcpResult) {
	a.t.Helper()
	require.NoError(a.t, json.Unmarshal(a.reply(id).Result, &result))
	return result
}

func (a *mcpAgent) call(tool string, arguments P) mcpResult {
	a.t.Helper()
	return a.result(a.send(tool, arguments))
}

// attached returns the further block of a result, if it has one.
func (r mcpResult) attached() string {
	if len(r.Content) < 2 {
		return ""
	}
	return r.Content[1].Text
}

func (a *mcpAgent) collectAttached() string { return a.call("process_list", nil).attached() }

// awaitAttached calls until results ride along, since a busy machine can make any call too slow for that.
func (a *mcpAgent) awaitAttached() string {
	a.t.Helper()
	for deadline := time.Now().Add(editortest.Patience); time.Now().Before(deadline); {
		if attached := a.collectAttached(); attached != "" && !strings.HasPrefix(attached, "Other results") {
			return attached
		}
	}
	require.FailNow(a.t, "no results rode along")
	return ""
}

// commandLine runs chipd to its end.
func (p *place) commandLine(args ...string) (stdout, stderr string, status int) {
	cmd := p.chipd(args...)
	var out, errs strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errs
	require.NoError(p.t, cmd.Start())
	_ = cmd.Wait() // the status tells
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// placeWithEditor has a host, which is stopped when the test ends.
func placeWithEditor(t *testing.T) (*place, *editortest.Process) {
	t.Parallel()
	p := newPlace(t)
	t.Cleanup(func() { p.commandLine("stop", "--all") })
	return p, p.serve("--shared")
}
