package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/uri"

	"github.com/chipd/chipd/internal/editortest"
)

// newHostPlace is a place whose host is stopped when the test ends.
func newHostPlace(t *testing.T) *place {
	p := newPlace(t)
	t.Cleanup(func() {
		pids := p.hostPIDs()
		printed, err := p.chipd("stop", "--all").CombinedOutput()
		assert.NoError(t, err, "%s", printed)
		editortest.AwaitGone(t, pids...)
	})
	return p
}

func (p *place) hostPIDs() (pids []int) {
	for _, file := range must(filepath.Glob(filepath.Join(p.stateDir, "hosts", "*.lock"))) {
		pids = append(pids, must(strconv.Atoi(string(must(os.ReadFile(file))))))
	}
	return pids
}

func TestPendingResultOutlivesAKilledServerAndIsDeliveredOnce(t *testing.T) {
	p := newPlace(t)
	first := p.serve(nil)
	id := first.Finish("echo kept").TaskID
	rival := p.serve(nil)
	assert.Empty(t, rival.Prepare().Attachments, "its server lives")
	rival.CloseInput() // or else it could adopt the chat
	rival.Wait()
	first.Signal(syscall.SIGKILL)
	first.Wait()

	second := p.serve(nil)
	pending := second.Prepare().Attachments
	require.Len(t, pending, 1)
	assert.Equal(t, "kept", pending[0].Output)
	second.Commit(id)
	second.Signal(syscall.SIGKILL)
	second.Wait()

	assert.Empty(t, p.serve(nil).Prepare().Attachments)
}

func TestHostKeepsATaskForAnySpellingOfItsWorkspace(t *testing.T) {
	p := newHostPlace(t)
	before := p.serve(nil, "--shared")
	id := before.StartInBackground(act("stay")).ID
	pid := editortest.PIDs(t, before.AwaitOutput(id, "pid=").Output)[0]
	before.Signal(syscall.SIGKILL)
	before.Wait()

	after := editortest.Spawn(t, p.chipd("serve", "--shared"))
	after.Initialize(P{"rootUri": uri.File(strings.ToLower(p.workspace)), "initializationOptions": P{"killGraceMs": 200}})

	require.Len(t, after.Tasks(), 1)
	assert.True(t, editortest.Alive(pid))
	assert.Contains(t, string(must(p.chipd("list").Output())), "act stay")
	assert.Equal(t, "cancelled", after.Cancel(id).Status)
}

func TestClientsThatStartTogetherElectOneHost(t *testing.T) {
	p := newHostPlace(t)
	var editors []*editortest.Process
	var calls []editortest.Call
	for range 4 {
		editor := editortest.Spawn(t, p.chipd("serve", "--shared"))
		editors, calls = append(editors, editor), append(calls, editor.Send("initialize", P{"initializationOptions": P{"shell": "cmd"}}))
	}
	for _, call := range calls {
		require.Nil(t, call.Reply().Error)
	}

	id := editors[0].StartInBackground("echo hi").ID

	for _, editor := range editors {
		editor.AwaitFinishedChip(id)
	}
	assert.Len(t, p.hostPIDs(), 1)
}

func TestMCPRunsACommandInTheEditorsHost(t *testing.T) {
	p := newHostPlace(t)
	editor := p.serve(nil, "--shared")
	transport := &mcp.CommandTransport{Command: p.chipd("mcp", "--chat", editor.Chat, "--shell", "cmd")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	defer session.Close()

	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "execute", Arguments: P{"command": "set /a 6*7", "timeout": "50s"}})

	require.NoError(t, err)
	assert.Contains(t, result.Content[0].(*mcp.TextContent).Text, "\n\n42")
	assert.Len(t, editor.Tasks(), 1)
}
