package sandbox

import (
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func skipInsideASandbox(t *testing.T) {
	if err := exec.Command("/usr/bin/sandbox-exec", "-p", "(version 1)(allow default)", "/usr/bin/true").Run(); err != nil {
		t.Skip("sandbox-exec does not run here:", err)
	}
}

func TestSeatbeltPassesItsSelfTest(t *testing.T) {
	skipInsideASandbox(t)
	assert.NoError(t, Diagnose())
}

func TestSystemShellsCanMakeTemporaryFiles(t *testing.T) {
	skipInsideASandbox(t)
	workspace := shortTempDir(t)
	p, err := newProfile(Request{Workspace: workspace, Env: []string{"HOME=" + shortTempDir(t)}}, candidates[0])
	require.NoError(t, err)
	script := "file=$(mktemp); cat >\"$file\" <<END\nwritten\nEND\ncat \"$file\"; rm \"$file\""
	for _, shell := range []string{"/bin/bash", "/bin/zsh"} {
		output, report, err := p.run(Program{Path: shell, Args: []string{shell, "-ec", script}, Env: []string{"PATH=/usr/bin:/bin"}, Dir: workspace}, time.Minute)
		t.Logf("%s: %+v", script, report)

		require.NoError(t, err, output)
		assert.Equal(t, "written\n", output)
	}
}
