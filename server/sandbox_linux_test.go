package server_test

import (
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/procfs"
)

func needsPrograms(t *testing.T, names ...string) {
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			t.Skip(name + " is missing")
		}
	}
}

func TestRefusalIsNotCalledASuccess(t *testing.T) {
	ed, s := newGuardedEditor(t)

	answer := ed.execute("(echo x >~/outside && cat ~/outside) 2>/dev/null | sort")

	assert.Equal(t, true, answer.fields["success"], "the exit code is the pipe's")
	assert.NotContains(t, answer.Text, "succeeded")
	assert.Contains(t, answer.Text, "may be wrong or incomplete because of the sandbox")
	assert.Contains(t, answer.Text, "write "+s.home+"/outside")
}

func TestChatsDaemonIsListedSeenAndEnded(t *testing.T) {
	editortest.NeedsLinux(t, "daemons are kept")
	needsPrograms(t, "perl", "lsof")
	ed, _ := newGuardedEditor(t)
	started := ed.execute(`perl -MIO::Socket::INET -MPOSIX -E '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1");
		pipe R, W; if ($pid = fork) { close W; <R>; say "$pid ", $s->sockport; exit } setsid; close W; close STDOUT; sleep 600'`)
	pid, port, _ := strings.Cut(started.str("output"), " ")

	assert.Contains(t, ed.useTool("process_list", P{}).Text, "daemon, pid "+pid)
	seen := ed.execute("lsof -t -i :" + port)
	assert.Equal(t, pid, seen.str("output"))
	assert.Nil(t, seen.fields["blocked"])

	ended := ed.execute(fmt.Sprintf("kill %s && while kill -0 %[1]s 2>/dev/null; do sleep 0.01; done", pid))
	assert.Equal(t, true, ended.fields["success"], ended.Text)
	assert.NotContains(t, ed.useTool("process_list", P{}).Text, "daemon")
}

func TestProcessOutsideTheChatDoesNotLookDead(t *testing.T) {
	needsPrograms(t, "lsof")
	ed, _ := newGuardedEditor(t)
	server, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer server.Close()
	port := strconv.Itoa(server.Addr().(*net.TCPAddr).Port)
	other := exec.Command("sleep", "600")
	require.NoError(t, other.Start())
	defer other.Wait()         //nolint:errcheck // it is killed
	defer other.Process.Kill() //nolint:errcheck // it is ours
	pid := other.Process.Pid

	assert.Contains(t, ed.execute("lsof -i :"+port+" || echo free").Text, "listens on port "+port)
	assert.Equal(t, true, ed.execute(fmt.Sprint("kill -0 ", pid)).fields["success"])
	refused := ed.execute(fmt.Sprint("kill ", pid))

	assert.Equal(t, []any{P{"kind": "signal", "target": fmt.Sprintf("process %d (sleep)", pid)}}, refused.fields["blocked"])
	assert.Contains(t, refused.Text, "is still running")
	stat, _ := procfs.ReadStat(pid)
	assert.False(t, stat.Ended())
}
