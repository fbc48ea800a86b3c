//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
)

// hostRefusal returns the message with which a proxy turns its editor away.
func hostRefusal(t *testing.T, editor *editortest.Process) string {
	t.Helper()
	message := editor.Send("initialize", P{}).Refusal().Message
	assert.Equal(t, statusError, editor.Wait())
	assert.Contains(t, editor.Stderr(), message)
	return message
}

func leaveHost(editor *editortest.Process) {
	editor.CloseInput()
	editor.Wait()
}

func TestKilledHostTakesItsTasksAlongAndItsStaleSocketIsReplaced(t *testing.T) {
	p := newHostPlace(t)
	before := p.join()
	_, pid := startSleeper(before)

	require.NoError(t, syscall.Kill(p.hostPID(), syscall.SIGKILL))

	assert.Equal(t, statusError, before.Wait())
	assert.Contains(t, before.Stderr(), "has stopped or died")
	editortest.AwaitGone(t, pid)
	require.Len(t, p.glob(p.socketDir, "*.sock"), 1)
	assertSleeperWasInterrupted(t, p.join().Prepare().Attachments[0])
}

func TestHostStopsOnceItHasLingeredWithoutAClient(t *testing.T) {
	p := newHostPlace(t)
	first := editortest.Spawn(t, p.command("serve", "--shared", "--linger", "50ms"))
	first.Initialize()
	second, host := p.join(), p.hostPID()
	leaveHost(first)
	_, pid := startSleeper(second)
	require.Equal(t, "slept", second.Run("sleep 0.2; echo slept").Output, "a client keeps the host")

	leaveHost(second)

	editortest.AwaitGone(t, host)
	assert.False(t, editortest.Alive(pid))
	assert.Empty(t, p.glob(p.socketDir, "*"))
	assertSleeperWasInterrupted(t, p.join().Prepare().Attachments[0])
}

func TestHostLingersForTheLongestThatAClientAsked(t *testing.T) {
	p := newHostPlace(t)
	first, second := p.serve("--shared", "--linger", "0s"), p.serve("--shared", "--linger", "1h")
	second.StartInBackground("sleep 300")

	leaveHost(second)
	leaveHost(first)

	assert.Equal(t, "working", p.join().Tasks()[0].Status)
}

func TestClientOfAClosingHostGetsTheNextOne(t *testing.T) {
	p := newHostPlace(t)
	before := editortest.Spawn(t, p.command("serve", "--shared"))
	before.Initialize(P{"initializationOptions": P{"killGraceMs": 1000}})
	task := before.StartInBackground("trap '' TERM; echo up; sleep 300")
	before.AwaitOutput(task.ID, "up")
	stopping, err := requestStop(p.glob(p.socketDir, "*.sock")[0])
	require.NoError(t, err)
	defer stopping.Close()
	require.Equal(t, statusError, before.Wait())

	after := p.join()

	assert.False(t, editortest.Alive(task.PID))
	assert.Equal(t, "interrupted", after.Tasks()[0].Reason)
	assert.Len(t, p.hostPIDs(), 2)
}

func TestSocketFolderThatIsCleanedAwayLosesNoHost(t *testing.T) {
	p := newHostPlace(t)
	before := p.join()
	task := before.StartInBackground("sleep 300")

	require.NoError(t, os.RemoveAll(p.socketDir))
	leaveHost(before)

	after := p.join()
	assert.Equal(t, task.ID, after.Chips()[0].TaskID)
	assert.Equal(t, "working", after.Tasks()[0].Status)
	require.NoError(t, os.Remove(p.glob(p.socketDir, "*.sock")[0]))
	table, _, _ := p.commandLine("list")
	assert.Regexp(t, task.ID+" +working", table)
	assert.Len(t, p.hostPIDs(), 1)
}

func TestHostKeepsNoneOfItsFirstClientsVariables(t *testing.T) {
	p := newHostPlace(t)
	p.join("FIRST_ONLY=private-value")

	shown := p.join().Run(fmt.Sprintf("ps eww -p %d -p $PPID | cat", p.hostPID())).Output

	assert.Contains(t, shown, "CHIPD_SOCKET_DIR=")
	assert.NotContains(t, shown, "FIRST_ONLY")
}

func TestCancellingTheTaskThatStartedAHostSparesAnEditorsTasks(t *testing.T) {
	editortest.NeedsLinux(t, "a cancel reaches a host")
	p := newHostPlace(t)
	other := p.at(t.TempDir())
	outer := p.serve()
	requests := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"inner","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"execute","arguments":{"command":"echo pid=$$; exec sleep 300","ready_pattern":"pid"}}}`
	agent := outer.StartInBackground(`{ echo "$REQUESTS"; sleep 300; } | "$CHIPD" mcp --workspace "$OTHER"`,
		P{"env": P{"REQUESTS": requests, "CHIPD": p.program, "OTHER": other.workspace}})
	outer.AwaitOutput(agent.ID, `"id":2`)
	editor := other.serve("--shared")
	own := editor.StartInBackground("sleep 300")
	inner := p.hostPIDs()[0]

	assert.Empty(t, outer.Cancel(agent.ID).Survivors)

	assert.False(t, editortest.Alive(inner))
	assert.True(t, editortest.Alive(own.PID))
	assert.Equal(t, "working", editor.Tasks()[0].Status)
}

func TestWorkspaceThatIsFullOfClientsSaysSoAndHarmsNoOther(t *testing.T) {
	p := newHostPlace(t)
	p.join()
	for range 255 {
		conn, err := net.Dial("unix", p.sockets()[0])
		require.NoError(t, err)
		defer conn.Close()
		fmt.Fprintln(conn, `{"protocol":1}`)
		replies := bufio.NewReader(conn)
		_, err = replies.ReadString('\n')
		require.NoError(t, err)
		fmt.Fprintf(conn, "%s", rpc.Frame(rpc.Marshal(P{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": P{"rootUri": p.workspace}})))
		_, err = replies.ReadString('\n')
		require.NoError(t, err)
	}

	_, said, status := p.commandLine("list")

	assert.Contains(t, said, "is full, with 256 clients")
	assert.Equal(t, statusError, status)
	assert.Equal(t, "fine", p.at(t.TempDir()).serve("--shared").Run("echo fine").Output)
}

func TestEveryClientFindsTheHostWithFewVariablesAndAnyStateFolder(t *testing.T) {
	editortest.NeedsLinux(t, "a socket can have a long path")
	for name, socketDir := range map[string]bool{"in the state folder": false, "moved by the first client": true} {
		t.Run(name, func(t *testing.T) {
			p := newHostPlace(t)
			p.stateDir = filepath.Join(p.stateDir, strings.Repeat("long ", 30))
			if !socketDir {
				p.env = []string{"CHIPD_SOCKET_DIR="}
			}
			task := p.join("XDG_RUNTIME_DIR=" + t.TempDir()).StartInBackground("sleep 300")

			bare := p.chipd("list", "--state-dir", p.stateDir)
			bare.Env = []string{beChipd + "=1", "GORACE=atexit_sleep_ms=0"}
			table, err := bare.Output()

			require.NoError(t, err)
			assert.Regexp(t, task.ID+" +working", string(table))
			assert.Len(t, p.glob(p.stateDir, "hosts/*.sock"), 1)
		})
	}
}

func TestStateFolderThatIsDeletedLosesNoHost(t *testing.T) {
	p := newHostPlace(t)
	task := p.join().StartInBackground("sleep 300")

	require.NoError(t, os.RemoveAll(filepath.Join(p.stateDir, "hosts")))

	require.Eventually(t, func() bool { return len(p.glob(p.stateDir, "hosts/*.sock")) == 1 }, editortest.Patience, 10*time.Millisecond)
	assert.Equal(t, "cancelled", p.join().Cancel(task.ID).Status)
}

func TestEveryClientOfAFrozenHostSaysSo(t *testing.T) {
	p := newHostPlace(t)
	editor, agent := p.join(), p.agent()
	agent.call("process_list", nil)
	host := p.hostPID()
	editortest.Freeze(t, host)
	resume := sync.OnceFunc(func() { assert.NoError(t, syscall.Kill(host, syscall.SIGCONT)) })
	defer resume()
	message := fmt.Sprintf("does not answer; resume or end its process %d", host)

	request, call := editor.Send("task/list", P{}), agent.send("process_list", nil)
	_, said, status := p.commandLine("list")

	assert.Contains(t, said, message)
	assert.Equal(t, statusError, status)
	assert.Contains(t, agent.result(call).Content[0].Text, message)
	editortest.AwaitNotification(editor.Editor, "window/showMessage", func(shown struct{ Message string }) bool { return strings.Contains(shown.Message, message) })
	resume()
	assert.Nil(t, request.Reply().Error, "the editor carries on")
}

func TestSocketAndLogAreTheUsersAlone(t *testing.T) {
	p := newHostPlace(t)
	require.NoError(t, os.Remove(p.socketDir))

	p.join()

	for pattern, want := range map[string]os.FileMode{
		p.socketDir: 0o700, p.socketDir + "/*.sock": 0o600, p.stateDir + "/hosts/*.lock": 0o600,
		p.stateDir: 0o700, p.stateDir + "/hosts": 0o700, p.stateDir + "/hosts/*.log": 0o600,
	} {
		info, err := os.Stat(p.glob(pattern, "")[0])
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm(), pattern)
	}
}

func TestUnfitSocketFolderIsRefusedByName(t *testing.T) {
	p := newHostPlace(t)
	open, link, file := p.socketDir+"/open", p.socketDir+"/link", p.socketDir+"/file"
	require.NoError(t, os.Mkdir(open, 0o700))
	require.NoError(t, os.Chmod(open, 0o750))
	require.NoError(t, os.Symlink(p.socketDir, link))
	require.NoError(t, os.WriteFile(file, nil, 0o700))

	for _, dir := range []string{open, link, file, "relative", filepath.Join(p.socketDir, strings.Repeat("long", 25))} {
		message := hostRefusal(t, p.proxy("CHIPD_SOCKET_DIR="+dir))
		assert.Contains(t, message, dir)
		assert.Contains(t, message, "CHIPD_SOCKET_DIR")
	}
	assert.Empty(t, p.hostLog())
}

func TestClientWithoutAStateFolderWorksAndIsWarnedOnce(t *testing.T) {
	p := newHostPlace(t)
	require.NoError(t, os.WriteFile(p.stateDir, nil, 0o600))

	for _, editor := range []*editortest.Process{p.join(), p.join()} {
		assert.Equal(t, "fine", editor.Run("echo fine").Output)
		assert.Len(t, editortest.Notifications[P](editor.Editor, "window/showMessage"), 1)
	}
}
