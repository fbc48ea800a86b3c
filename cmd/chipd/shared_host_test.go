package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

// hostRefusal returns the message with which a forwarder turns its editor away.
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

func TestIdleHostOfAnotherVersionMakesWay(t *testing.T) {
	p := newHostPlace(t)
	old := p.join(beVersion + "=v1")
	id, host := old.Finish("true").TaskID, p.hostPID()
	leaveHost(old)

	upgraded := p.forwarder(beVersion + "=v2")

	assert.Contains(t, string(upgraded.Send("initialize", P{}).Reply().Result), `"version":"v2"`)
	assert.Equal(t, []string{id}, upgraded.Prepare().TaskIDs)
	editortest.AwaitGone(t, host)
}

func TestBusyHostOfAnotherVersionStaysAndTheMessageSaysWhatToDo(t *testing.T) {
	p := newHostPlace(t)
	const message = `is chipd v1 and in use, and this is chipd v2; run "chipd stop"`
	old := p.join(beVersion + "=v1")
	assert.Contains(t, hostRefusal(t, p.forwarder(beVersion+"=v2")), message, "it has a client")
	task := old.StartInBackground("sleep 300")
	leaveHost(old)
	assert.Contains(t, hostRefusal(t, p.forwarder(beVersion+"=v2")), message, "it has a working task")
	require.True(t, editortest.Alive(task.PID))

	stop := p.command("stop")
	stop.Env = append(stop.Env, beVersion+"=v2")
	require.NoError(t, stop.Run())

	assert.False(t, editortest.Alive(task.PID))
	assert.Equal(t, "interrupted", p.join(beVersion + "=v2").Tasks()[0].Reason)
}

func TestHostWhoseFilesWereCleanedAwayLeavesItsSuccessorsAlone(t *testing.T) {
	p := newHostPlace(t)
	first := editortest.Spawn(t, p.command("serve", "--shared", "--linger", "0s"))
	first.Initialize()
	host := p.hostPID()
	require.NoError(t, os.RemoveAll(p.socketDir))
	id := p.join().StartInBackground("sleep 300").ID

	leaveHost(first)
	editortest.AwaitGone(t, host)

	assert.Equal(t, "cancelled", p.join().Cancel(id).Status)
}

func TestSocketAndLogAreTheUsersAlone(t *testing.T) {
	p := newHostPlace(t)
	require.NoError(t, os.Remove(p.socketDir))

	p.join()

	for pattern, want := range map[string]os.FileMode{
		p.socketDir: 0o700, p.socketDir + "/*.sock": 0o600, p.socketDir + "/*.lock": 0o600,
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
		message := hostRefusal(t, p.forwarder("CHIPD_SOCKET_DIR="+dir))
		assert.Contains(t, message, dir)
		assert.Contains(t, message, "CHIPD_SOCKET_DIR")
	}
	assert.Empty(t, p.hostLog())
}

func TestHostWithoutAStateFolderWarnsEachClientOnce(t *testing.T) {
	p := newHostPlace(t)
	require.NoError(t, os.WriteFile(p.stateDir, nil, 0o600))

	for _, editor := range []*editortest.Process{p.join(), p.join()} {
		assert.Equal(t, "fine", editor.Run("echo fine").Output)
		assert.Len(t, editortest.Notifications[P](editor.Editor, "window/showMessage"), 1)
	}
}
