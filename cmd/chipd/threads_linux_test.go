package main

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

func TestServerLivesWhileATaskUsesUpTheLimitOnProcesses(t *testing.T) {
	editortest.Slow(t)
	if os.Geteuid() != 0 {
		t.Skip("the limit counts all of a user's processes, and only root can be a user who has none")
	}
	user := 61000 + os.Getpid()%4000          // so that runs side by side do not share the limit
	dir, err := os.MkdirTemp("/tmp", "chipd") //nolint:usetesting // that user must reach it
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	require.NoError(t, os.Chown(dir, user, user))
	self, err := os.Open("/proc/self/exe")
	require.NoError(t, err)
	defer self.Close()
	cmd := exec.Command("bash", "-c", "ulimit -u 200; exec /proc/self/fd/3 serve --state-dir state")
	cmd.Dir, cmd.ExtraFiles = dir, []*os.File{self}
	cmd.Env = []string{beChipd + "=1", "GORACE=atexit_sleep_ms=0", "GOMAXPROCS=4", "PATH=/usr/bin:/bin", "HOME=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(user), Gid: uint32(user)}}
	server := editortest.Spawn(t, cmd)
	server.Initialize()
	var printers []string
	for range 8 {
		printers = append(printers, server.StartInBackground(`read; for ((i = 1; i <= 20000; i++)); do echo line $i; done`).ID)
	}
	greedy := server.StartInBackground(`exec perl -e 'for (1..300) { my $child = fork // last; $child or exec "sleep", 600 } print "full: $!\n"; sleep 600'`).ID
	server.AwaitOutput(greedy, "full: Resource temporarily unavailable")

	for _, id := range printers {
		server.Do("task/input", P{"taskId": id, "text": "\n"})
	}

	for _, id := range printers {
		assert.Equal(t, "completed", server.AwaitFinishedChip(id).Status)
	}
	assert.Equal(t, "cancelled", server.Cancel(greedy).Status)
	assert.Equal(t, "again", server.Run("echo again").Output)
}
