//go:build unix

package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDoctorNamesWhatIsBroken(t *testing.T) {
	p := newPlace(t)
	p.env = []string{"HOME=" + t.TempDir(), "XDG_CONFIG_HOME=", "CLAUDE_CONFIG_DIR=", "CODEX_HOME=", "GEMINI_CLI_HOME="}
	findings, _, status := p.commandLine("doctor")
	assert.Zero(t, status, findings)
	assert.Regexp(t, `ok +commands`, findings)

	require.NoError(t, os.Chmod(p.socketDir, 0o777))
	require.NoError(t, os.WriteFile(p.at(".chipd").workspace+"/policy.toml", []byte("\n[[rule]"), 0o600))
	require.NoError(t, os.WriteFile(p.workspace+"/.mcp.json", []byte(`{"mcpServers": {"chipd": {"command": "/gone/chipd"}}}`), 0o600))
	findings, _, status = p.commandLine("doctor")

	assert.Equal(t, 1, status)
	for _, finding := range []string{`host .*mode 0700`, `rules .*line 2`, `Claude Code .*/gone/chipd, which is not there`} {
		assert.Regexp(t, `FAIL +`+finding, findings)
	}
	findings, _, _ = p.commandLine("doctor", "--state-dir", ".mcp.json/state")
	assert.Regexp(t, `FAIL +state .*set CHIPD_STATE_DIR`, findings)
	p.env = append(p.env, "CHIPD_SANDBOX_OFF=all")
	findings, _, _ = p.commandLine("doctor")
	assert.Regexp(t, `note +sandbox +there is none here.*\n.*CHIPD_SANDBOX_OFF is set to all`, findings)
}

// A limit on the size of files refuses data and takes empty files, as a full disk does.
func TestDoctorSaysThatTheDiskIsFull(t *testing.T) {
	p := newPlace(t)
	p.env = []string{"HOME=" + t.TempDir(), "XDG_CONFIG_HOME=", "CLAUDE_CONFIG_DIR=", "CODEX_HOME=", "GEMINI_CLI_HOME="}
	doctor := p.chipd("doctor")
	doctor.Path, doctor.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 8 && exec "$0" doctor`, doctor.Path}

	findings, _ := doctor.Output()

	assert.Equal(t, 1, doctor.ProcessState.ExitCode())
	assert.Regexp(t, `FAIL +commands .*the disk is full: make room, or set TMPDIR`, string(findings))
	assert.Regexp(t, `FAIL +state .*the disk is full: make room, or set CHIPD_STATE_DIR`, string(findings))
}
