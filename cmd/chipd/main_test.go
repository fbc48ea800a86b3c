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
		main()
	}
	m.Run()
}

// place is a workspace with a state folder and a socket folder of its own.
type place struct {
	t         *testing.T
	workspace string
	stateDir  string
	socketDir string
}

func newPlace(t *testing.T) *place {
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	socketDir, err := os.MkdirTemp("/tmp", "chipd") //nolint:usetesting // a socket's path must be short
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(socketDir) })
	return &place{t, workspace, filepath.Join(t.TempDir(), "state"), socketDir}
}

// chipd returns the command line, to be run in the workspace.
func (p *place) chipd(args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(p.t, err)
	cmd := exec.Command(self, args...)
	cmd.Dir = p.workspace
	cmd.Env = append(cmd.Environ(), beChipd+"=1", "GORACE=atexit_sleep_ms=0", "LC_ALL=C.UTF-8",
		"CHIPD_STATE_DIR="+p.stateDir, "CHIPD_SOCKET_DIR="+p.socketDir)
	return cmd
}

// serve starts a server and initializes it with a short grace.
func (p *place) serve(flags ...string) *editortest.Process {
	server := editortest.Spawn(p.t, p.chipd(append([]string{"serve"}, flags...)...))
	server.Initialize(P{"initializationOptions": P{"killGraceMs": 200}})
	return server
}
