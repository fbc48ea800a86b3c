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
	p.env = []string{"HOME=" + t.TempDir(), "XDG_CONFIG_HOME=", "CLAUDE_CONFIG_DIR=", "CODEX_HOME=", "GEMINI_CLI_HOME=", "COPILOT_HOME="}
	findings, _, status := p.commandLine("doctor")
	assert.Zero(t, status, findings)
	assert.Regexp(t, `ok +commands`, findings)

	require.NoError(t, os.Chmod(p.socketDir, 0o777))
	require.NoError(t, os.WriteFile(p.at(".chipd").workspace+"/policy.toml", []byte("\n[[rule]"), 0o600))
	require.NoError(t, os.WriteFile(p.workspace+"/.mcp.json", []byte(`{"mcpServers": {"chipd": {"command": "/gone/chipd"}}}`), 0o600))
	findings, _, status = p.commandLine("doctor")

	assert.Equal(t, 1, status)
	for _, finding := range []string{`host .*mode 0700`, `rules .*line 2`, `Copilot CLI .*/gone/chipd, which is not there`} {
		assert.Regexp(t, `FAIL +`+finding, findings)
	}
	findings, _, _ = p.commandLine("doctor", "--state-dir", ".mcp.json/state")
	assert.Regexp(t, `FAIL +state .*set CHIPD_STATE_DIR`, findings)
	p.env = append(p.env, "CHIPD_SANDBOX_OFF=all")
	findings, _, _ = p.commandLine("doctor")
	assert.Regexp(t, `note +sandbox +there is none here.*\n.*CHIPD_SANDBOX_OFF is set to all`, findings)
}

func TestDoctorNamesADenyThatCameAfterSetup(t *testing.T) {
	p, home := newPlace(t), t.TempDir()
	p.env = []string{"HOME=" + home, "XDG_CONFIG_HOME=", "CLAUDE_CONFIG_DIR=", "CODEX_HOME=", "GEMINI_CLI_HOME=", "COPILOT_HOME="}
	require.NoError(t, os.Mkdir(home+"/.gemini", 0o700))
	userHas := func(more string) string {
		require.NoError(t, os.WriteFile(home+"/.gemini/settings.json", []byte(`{"security": {"folderTrust": {"enabled": false}}`+more+"}"), 0o600))
		findings, _, _ := p.commandLine("doctor")
		return findings
	}
	p.commandLine("setup", "gemini", "--keep-shell=false")

	assert.Regexp(t, `ok +Gemini CLI +is set up`, userHas(""))
	assert.Regexp(t, `FAIL +Gemini CLI .*policy.toml lacks rule: .*git push.*; run "chipd setup gemini --keep-shell=false"`,
		userHas(`, "tools": {"exclude": ["run_shell_command(git push)"]}`))

	p.env = append(p.env, "PATH="+t.TempDir())
	assert.Regexp(t, `ok +Gemini CLI +is set up.*\nnote +Gemini CLI +is not on PATH\n`, userHas(""))
}

// A limit on the size of files refuses data and takes empty files, as a full disk does.
func TestDoctorSaysThatTheDiskIsFull(t *testing.T) {
	p := newPlace(t)
	p.env = []string{"HOME=" + t.TempDir(), "XDG_CONFIG_HOME=", "CLAUDE_CONFIG_DIR=", "CODEX_HOME=", "GEMINI_CLI_HOME=", "COPILOT_HOME="}
	doctor := p.chipd("doctor")
	doctor.Path, doctor.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 8 && exec "$0" doctor`, doctor.Path}

	findings, _ := doctor.Output()

	assert.Equal(t, 1, doctor.ProcessState.ExitCode())
	assert.Regexp(t, `FAIL +commands .*the disk is full: make room, or set TMPDIR`, string(findings))
	assert.Regexp(t, `FAIL +state .*the disk is full: make room, or set CHIPD_STATE_DIR`, string(findings))
}
