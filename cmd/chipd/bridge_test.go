//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

// plugin plays an agent's plugin, in the conversation "one".
type plugin struct {
	*hostPlace
	Socket, Token, Prefix, Host string

	bridge *exec.Cmd
	stdout *os.File
	lines  *json.Decoder
}

func (p *hostPlace) plugin(flags ...string) *plugin {
	stdout, theirs, err := os.Pipe()
	require.NoError(p.t, err)
	defer theirs.Close()
	g := &plugin{hostPlace: p, bridge: p.command(append([]string{"bridge"}, flags...)...), stdout: stdout, lines: json.NewDecoder(stdout)}
	g.bridge.Stdout = theirs
	require.NoError(p.t, g.bridge.Start())
	p.t.Cleanup(func() { stdout.Close(); _ = g.bridge.Process.Kill(); _ = g.bridge.Wait() })
	g.readLine(g)
	g.ask("chat/follow?session=one", P{}, nil)
	return g
}

func (g *plugin) readLine(into any) {
	g.t.Helper()
	require.NoError(g.t, g.stdout.SetReadDeadline(time.Now().Add(editortest.Patience)))
	require.NoError(g.t, g.lines.Decode(into))
}

func (g *plugin) post(path, token string, params any) (status int, body string) {
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", g.Socket) }
	request, err := http.NewRequest(http.MethodPost, "http://chipd/"+path, bytes.NewReader(rpc.Marshal(params)))
	require.NoError(g.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := (&http.Transport{DialContext: dial, DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(g.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(g.t, err)
	return response.StatusCode, string(data)
}

func (g *plugin) ask(path string, params, result any) {
	g.t.Helper()
	status, body := g.post(path, g.Token, params)
	require.Equal(g.t, http.StatusOK, status, body)
	require.NoError(g.t, json.Unmarshal([]byte(body), &result))
}

// awaitChip fails at a line of another conversation.
func (g *plugin) awaitChip(matches func(wire.Chip) bool) wire.Chip {
	g.t.Helper()
	for {
		var line struct {
			Session string
			Chips   []wire.Chip
		}
		g.readLine(&line)
		require.Equal(g.t, "one", line.Session)
		for _, chip := range line.Chips {
			if matches(chip) {
				return chip
			}
		}
	}
}

func TestBridgeGivesAConversationItsOwnChipsAndResults(t *testing.T) {
	p := newHostPlace(t)
	g := p.plugin()
	g.ask("task/start", P{"chatId": "another", "command": "true", "background": true}, nil)
	g.ask("task/start?session=one", P{"command": "echo $((6 * 7))00; exit 3", "background": true}, nil)

	assert.Equal(t, "exit 3", g.awaitChip(func(c wire.Chip) bool { return c.Pending }).Badge)
	assert.Equal(t, "exit 3", p.plugin().awaitChip(anyChip).Badge, "a later bridge starts with the chips that there are")
	assert.Contains(t, p.hookResults("UserPromptSubmit", "one"), "4200")
}

func TestBridgeRefusesWhatIsWrong(t *testing.T) {
	g := newHostPlace(t).plugin()

	status, _ := g.post("task/start?session=one", "", P{"command": "touch ran"})
	assert.Equal(t, http.StatusUnauthorized, status)
	assert.NoFileExists(t, filepath.Join(g.workspace, "ran"))
	status, _ = g.post("task/list?session=one", g.Token, nil)
	assert.Equal(t, http.StatusBadRequest, status)
	status, body := g.post("task/cancel", g.Token, P{"taskId": "none"})
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, body, "no such task")
}

func TestBridgeEndsWithItsReaderAndLeavesNoSocket(t *testing.T) {
	editortest.NeedsLinux(t, "a socket's path may be of any length")
	p := newHostPlace(t)
	p.stateDir = filepath.Join(p.stateDir, strings.Repeat("long", 30))
	killed := p.plugin()
	require.NoError(t, killed.bridge.Process.Kill())
	require.Error(t, killed.bridge.Wait())
	g := p.plugin()

	g.stdout.Close()

	require.NoError(t, g.bridge.Wait())
	assert.Empty(t, p.glob(p.stateDir, "bridges/*"))
}
