package editortest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is an editor with a server process of its own.
type Process struct {
	*Editor
	cmd    *exec.Cmd
	stderr string // a file's path
	exited chan struct{}
}

// Spawn starts the command as the server. When the test ends, its input is
// closed and it is waited for.
func Spawn(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, stderr: filepath.Join(t.TempDir(), "stderr"), exited: make(chan struct{})}
	stderr, err := os.Create(p.stderr)
	require.NoError(t, err)
	defer stderr.Close()
	stdout, theirs, err := os.Pipe()
	require.NoError(t, err)
	defer theirs.Close()
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	cmd.Stdout, cmd.Stderr = theirs, stderr
	require.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Wait below gives the status
		close(p.exited)
	}()
	p.Editor = Connect(t, stdout, stdin)
	t.Cleanup(func() {
		defer stdout.Close()
		p.CloseInput()
		p.Wait()
		require.NotContains(t, p.Stderr(), "a fault in chipd")
		require.NotContains(t, p.Stderr(), "DATA RACE")
	})
	return p
}

// PID returns the server's process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends the server a signal.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(signal))
}

// Wait returns the server's exit status; -1 if a signal killed it.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		_ = p.cmd.Process.Kill() // the test fails either way
		require.FailNow(p.t, "the server did not exit", p.Stderr())
	}
	return p.cmd.ProcessState.ExitCode()
}

// Stderr returns what the server has logged so far.
func (p *Process) Stderr() string {
	text, err := os.ReadFile(p.stderr)
	require.NoError(p.t, err)
	return string(text)
}

// AwaitGone polls, since no event tells of the end of a process that is not a child.
func AwaitGone(t testing.TB, pids ...int) {
	t.Helper()
	require.Eventually(t, func() bool { return !slices.ContainsFunc(pids, Alive) }, Patience, 10*time.Millisecond, "some of %v live on", pids)
}

// PIDs returns the numbers that a command printed as "pid=N".
func PIDs(t testing.TB, output string) (pids []int) {
	t.Helper()
	for word := range strings.FieldsSeq(output) {
		if number, ok := strings.CutPrefix(word, "pid="); ok {
			pid, err := strconv.Atoi(number)
			require.NoError(t, err)
			require.Greater(t, pid, 1)
			pids = append(pids, pid)
		}
	}
	require.NotEmpty(t, pids, "no pid in %q", output)
	return pids
}
