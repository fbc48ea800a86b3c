//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

// beChipd makes the test binary the real program, so that it runs under the race detector too.
const beChipd = "CHIPD_TEST_BE_CHIPD"

type P = editortest.P

func TestMain(m *testing.M) {
	if os.Getenv(beChipd) != "" {
		offerStacks()
		main()
	}
	editortest.RunManyAtOnce()
	m.Run()
}

// place is a workspace with a state folder and a socket folder of its own.
type place struct {
	t         *testing.T
	program   string
	workspace string
	stateDir  string
	socketDir string
	env       []string // further variables
}

func newPlace(t *testing.T) *place {
	editortest.Slow(t)
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	socketDir, err := os.MkdirTemp("/tmp", "chipd") //nolint:usetesting // a socket's path must be short
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(socketDir) })
	self, err := os.Executable()
	require.NoError(t, err)
	return &place{t, self, workspace, filepath.Join(t.TempDir(), "state"), socketDir, nil}
}

// at returns the place in another folder, which it makes; a relative one is below the workspace.
func (p *place) at(folder string) *place {
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(p.workspace, folder)
	}
	require.NoError(p.t, os.MkdirAll(folder, 0o700))
	other := *p
	other.workspace = folder
	return &other
}

// chipd returns the command line, to be run in the workspace.
func (p *place) chipd(args ...string) *exec.Cmd {
	cmd := exec.Command(p.program, args...)
	cmd.Dir = p.workspace
	cmd.Env = append(cmd.Environ(), beChipd+"=1", "GORACE=atexit_sleep_ms=0", "LC_ALL=C.UTF-8", "CLAUDE_CODE_SESSION_ID=",
		"CHIPD_STATE_DIR="+p.stateDir, "CHIPD_SOCKET_DIR="+p.socketDir)
	cmd.Env = append(cmd.Env, p.env...)
	return cmd
}

// serve starts a server and initializes it with a short grace.
func (p *place) serve(flags ...string) *editortest.Process {
	server := editortest.Spawn(p.t, p.chipd(append([]string{"serve"}, flags...)...))
	server.Initialize(P{"initializationOptions": P{"killGraceMs": 200}})
	return server
}
