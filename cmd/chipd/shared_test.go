//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

func TestReloadKeepsADevServerUnderTheSameChip(t *testing.T) {
	for name, way := range map[string]struct {
		leave  func(*editortest.Process)
		status int
	}{
		"shutdown and exit": {func(e *editortest.Process) { e.Do("shutdown", nil); e.Notify("exit", nil) }, 0},
		"exit alone":        {func(e *editortest.Process) { e.Notify("exit", nil) }, 1},
		"end of stdin":      {func(e *editortest.Process) { e.CloseInput() }, 0},
		"SIGTERM":           {func(e *editortest.Process) { e.Signal(syscall.SIGTERM) }, 0},
		"SIGKILL":           {func(e *editortest.Process) { e.Signal(syscall.SIGKILL) }, -1},
	} {
		t.Run(name, func(t *testing.T) {
			p := newHostPlace(t)
			before := p.join()
			task := before.Run("echo http://localhost:3000/; exec sleep 300", P{"background": true, "readyPattern": "localhost"}).Task
			require.Equal(t, "ready", task.Phase)

			way.leave(before)
			assert.Equal(t, way.status, before.Wait())

			after := p.join()
			assert.Equal(t, []wire.Task{task}, after.Tasks())
			assert.Equal(t, "ready", after.Chips()[0].Icon)
			assert.True(t, editortest.Alive(task.PID))
			assert.Equal(t, "cancelled", after.Cancel(task.ID).Status)
			assert.Empty(t, before.Stderr())
		})
	}
}

func TestShutdownEndsOnlyItsOwnConnectionAndDeliversNothing(t *testing.T) {
	p := newHostPlace(t)
	leaving, staying := p.join(), p.join()
	start := leaving.SendStart("until [ -e go ]; do sleep 0.02; done; echo late", P{"taskId": "owed"})

	leaving.Do("shutdown", nil)
	start.Reply()
	assert.EqualValues(t, -32600, leaving.Send("task/list", P{}).Refusal().Code)
	leaving.Notify("exit", nil)
	require.Equal(t, 0, leaving.Wait())
	require.NoError(t, os.WriteFile(filepath.Join(p.workspace, "go"), nil, 0o600))

	assert.True(t, staying.AwaitFinishedChip("owed").Pending)
	assert.Equal(t, "late", staying.Prepare().Attachments[0].Output)
}

func TestClientsThatStartTogetherElectOneHost(t *testing.T) {
	p := newHostPlace(t)
	var editors []*editortest.Process
	for range 8 {
		editors = append(editors, p.proxy())
	}

	var calls []editortest.Call
	for _, editor := range editors {
		calls = append(calls, editor.Send("initialize", P{}))
	}
	for _, call := range calls {
		require.Nil(t, call.Reply().Error)
	}

	id := editors[0].StartInBackground("true").ID
	for _, editor := range editors {
		editor.AwaitFinishedChip(id)
	}
	assert.Len(t, p.hostPIDs(), 1)
}

func TestTaskStartsWithTheOptionsAndEnvironmentOfItsClient(t *testing.T) {
	p := newHostPlace(t)
	first, second := p.join("WHO=first", "ONLY_FIRST=yes"), p.proxy("WHO=caf\xe9")
	second.Initialize(P{"locale": "de", "initializationOptions": P{"shell": "sh", "env": P{"OPTION": "set"}}})
	const command = `echo $0 $(printf %s "$WHO" | wc -c) ${ONLY_FIRST-no} ${OPTION-unset}`

	assert.Equal(t, "sh 4 no set", second.Run(command).Output)
	assert.Equal(t, "bash 5 yes unset", first.Run(command).Output)
	chip := first.Finish("true")
	assert.NotEqual(t, chip.Description, second.AwaitFinishedChip(chip.TaskID).Description)
}

func TestWorkspaceIsTheOneInInitialize(t *testing.T) {
	p := newHostPlace(t)
	link := filepath.Join(t.TempDir(), "a link")
	require.NoError(t, os.Symlink(p.workspace, link))
	here, linked, elsewhere := p.join(), p.proxy(), p.proxy()
	linked.Initialize(P{"rootUri": "file://" + strings.ReplaceAll(link, " ", "%20")})
	elsewhere.Initialize(P{"rootUri": "file://" + t.TempDir()})

	here.Run("true")

	assert.Len(t, linked.Tasks(), 1)
	assert.Empty(t, elsewhere.Tasks())
	assert.Len(t, p.hostPIDs(), 1)
}

func TestProxyAnswersBadMessagesAsALoneServerDoes(t *testing.T) {
	p := newHostPlace(t)
	refusals := func(editor *editortest.Process) (all []string) {
		editor.Write("Hello?\r\n")
		editor.WriteFrame("{")
		editor.WriteFrame(`{"id":"big","params":"` + strings.Repeat("x", rpc.MaxFrame) + `"}`)
		editor.Notify("initialized", P{})
		editor.Send("task/list", P{})
		editor.Send("shutdown", nil)
		editor.Send("initialize", P{"rootUri": "nowhere"})
		editor.Send("initialize", P{"initializationOptions": P{"killGraceMs": -1}})
		editor.Initialize()
		editor.WriteFrame("[")
		assert.Equal(t, "fine", editor.Run("echo fine").Output)
		for _, message := range editor.Messages() {
			if message.Error != nil {
				all = append(all, string(rpc.Marshal(P{"id": message.ID, "error": message.Error})))
			}
		}
		return all
	}

	want := refusals(editortest.Spawn(t, p.command("serve")))

	require.Len(t, want, 8)
	assert.Equal(t, want, refusals(p.proxy()))
}

func TestClientThatNeverInitializesLeavesNoHost(t *testing.T) {
	p := newHostPlace(t)
	exiting, closing := p.proxy(), p.proxy()

	exiting.Notify("exit", nil)
	closing.CloseInput()

	assert.Equal(t, 1, exiting.Wait())
	assert.Equal(t, 0, closing.Wait())
	editortest.AwaitGone(t, p.hostPIDs()...)
	assert.Empty(t, p.glob(p.socketDir, "*"))
}

func TestProxyPassesOnRepliesThatAreDueAtTheEndOfStdin(t *testing.T) {
	editor := newHostPlace(t).proxy()
	editor.Send("initialize", P{})
	list := editor.Send("task/list", P{})

	editor.CloseInput()

	assert.Nil(t, list.Reply().Error)
	assert.Equal(t, 0, editor.Wait())
}

// Node gives its children sockets for stdio, and one that is closed with bytes
// unread ends in an error rather than end-of-file.
func TestProxyLeavesWhenItsInputIsReset(t *testing.T) {
	p := newHostPlace(t)
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	syscall.ForkLock.RUnlock()
	require.NoError(t, err)
	ours, theirs := os.NewFile(uintptr(pair[0]), "ours"), os.NewFile(uintptr(pair[1]), "theirs")
	cmd := p.command("serve", "--shared")
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs, theirs, &stderr
	require.NoError(t, cmd.Start())
	theirs.Close()
	_, err = ours.Write(rpc.Frame([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize"}`)))
	require.NoError(t, err)
	_, err = io.ReadFull(ours, make([]byte, 1))
	require.NoError(t, err)

	ours.Close()

	editortest.AwaitGone(t, cmd.Process.Pid)
	assert.NoError(t, cmd.Wait(), stderr.String())
}

func TestCommandGetsTheUmaskOfItsOwnClient(t *testing.T) {
	p := newHostPlace(t)
	for _, umask := range []string{"0077", "0000", "0027"} {
		editor := editortest.Spawn(t, afterLine("umask "+umask, p.command("serve", "--shared")))
		editor.Initialize(P{"initializationOptions": P{"guard": true}})

		assert.Equal(t, umask, editor.Run("umask").Output)
		call := editor.Send("tools/call", P{"chatId": "c", "name": "execute", "arguments": P{"command": "echo -n mask; umask"}, "approvalWaitMs": 0})
		if result := editortest.Result[wire.CallResult](call); result.Task.Approval == nil {
			assert.Contains(t, result.Text, "mask"+umask, "in the sandbox")
		}
	}
	assert.Len(t, p.hostPIDs(), 1)
}

// afterLine has a shell run a line, and then become the command.
func afterLine(line string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", line + ` && exec "$@"`, "sh"}, cmd.Args...)
	return cmd
}
