//go:build unix

package pty

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const patience = 30 * time.Second

// session is a started command, with all that it has printed.
type session struct {
	*Terminal
	t *testing.T

	mu      sync.Mutex
	printed strings.Builder
}

// Start runs a command without a spare supervisor.
func Start(c Command, sink Sink) (*Terminal, error) {
	l := NewLauncher()
	l.Close()
	return l.Start(c, sink)
}

func program(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not installed", name)
	}
	return path
}

func command(t *testing.T, script string) Command {
	return Command{Shell: program(t, "bash"), Script: script, Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "TERM=xterm"}, Cols: 200, Rows: 24}
}

func begin(t *testing.T, start func(Command, Sink) (*Terminal, error), c Command) *session {
	t.Helper()
	s := &session{t: t}
	terminal, err := start(c, s.sink)
	require.NoError(t, err)
	s.Terminal = terminal
	t.Cleanup(func() {
		s.Stop()
		s.Close()
	})
	return s
}

func (s *session) sink(output []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.printed.Write(output)
	return nil
}

func (s *session) raw() string {
	s.Redirect(s.sink)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.printed.String()
}

func (s *session) text() string { return strings.TrimSpace(strings.ReplaceAll(s.raw(), "\r\n", "\n")) }

// finish returns the text once the shell has exited.
func (s *session) finish() string {
	s.t.Helper()
	select {
	case <-s.Exited():
	case <-time.After(patience):
		require.FailNow(s.t, "the shell did not exit", s.text())
	}
	return s.text()
}

func (s *session) awaitText(text string) {
	s.t.Helper()
	eventually(s.t, func() bool { return strings.Contains(s.text(), text) })
}

// eventually polls, for what no event tells of.
func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, patience, 5*time.Millisecond)
}

func number(t *testing.T, text string) int {
	t.Helper()
	n, err := strconv.Atoi(text)
	require.NoError(t, err)
	require.Greater(t, n, 1)
	return n
}

func exists(pid int) bool { return syscall.Kill(pid, 0) == nil }
