//go:build unix

package tasks

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/sandbox"
)

func TestRefusalsAreMaskedAndOutliveTheServer(t *testing.T) {
	if !slices.Contains(sandbox.Layers(), "seccomp") {
		t.Skip("the sandbox names no refusals here")
	}
	workspace, outside := t.TempDir(), filepath.Join(t.TempDir(), "other")
	require.NoError(t, os.Mkdir(outside, 0o700))
	profile, err := sandbox.NewProfile(sandbox.Request{Workspace: workspace, Env: []string{"HOME=" + filepath.Dir(outside)}})
	require.NoError(t, err)
	expected := sandbox.Report{Blocked: []sandbox.Refusal{{Kind: "write", Target: outside + "/[redacted]", Need: "write:" + outside}}, Needs: []string{"write:" + outside}}
	s := newShelf(t)
	m := s.manager()
	reading, err := m.Start(Spec{
		ID: "t1", ChatID: "chat", Command: "touch " + outside + "/$API_TOKEN; exec sleep 600", Delivery: Attach, Background: true,
		Shell: "/bin/sh", Dir: workspace, Env: []string{"PATH=" + os.Getenv("PATH"), "API_TOKEN=made-up-for-this-test"}, Cols: 80, Rows: 24, Sandbox: profile,
	})
	require.NoError(t, err)
	task := reading.Task()

	require.Eventually(t, func() bool { return len(task.SandboxReport().Blocked) > 0 }, time.Minute, 5*time.Millisecond)
	assert.Equal(t, expected, task.SandboxReport())

	m.Close()
	restored, err := s.manager().FindIn("chat", "t1")
	require.NoError(t, err)
	assert.Equal(t, expected, restored.SandboxReport())
}
