package dialect

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGitBashsLineRunsTheScriptThenTheReporter(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("cmd/chipd tests the real Git Bash there")
	}
	reporter := &Reporter{Path: filepath.Join(t.TempDir(), "it's a reporter"), Argument: "pipe"}
	require.NoError(t, os.WriteFile(reporter.Path, []byte("#!/bin/sh\necho $1 $(pwd) $COLOUR ${CHIPD_0-} ${CHIPD_1-}\n"), 0o700))
	const text = `cd /; export COLOUR=red; printf '%s\n' 'C:\\dir\' "*"; (exit 3)`
	for _, text := range []string{text, ": " + strings.Repeat("x", 200_000) + "; " + text} {
		line, env, reports, err := Script{Shell: `C:\Git\bin\bash.exe`, Text: text, Env: os.Environ()}.NativeLine(reporter)
		require.NoError(t, err)
		require.True(t, reports)
		require.Regexp(t, `^-c "[\w $;]*(\\"[\w $;]*)*"$`, line, "nothing that Git Bash could split or expand")
		cmd := exec.Command("bash", "-c", strings.ReplaceAll(line[len(`-c "`):len(line)-1], `\"`, `"`))
		cmd.Env = env

		printed, _ := cmd.CombinedOutput() // the code tells

		assert.Equal(t, "C:\\\\dir\\\n*\npipe / red\n", string(printed))
		assert.Equal(t, 3, cmd.ProcessState.ExitCode())
	}
}

func TestReportedVariablesKeepTheirSpelling(t *testing.T) {
	reported := []string{`=C:=C:\work`, `PATH=C:\Git\bin;C:\Git\bin;C:\Windows`, "SHLVL=1", "MSYS2_ENV_CONV_EXCL=*", "New=a=b"}

	changes := ReportedChanges(`C:\work`, reported, []string{`Path=C:\Windows`})

	assert.Equal(t, map[string]*string{"Path": new(`C:\Git\bin;C:\Windows`), "New": new("a=b")}, changes.Bindings.Exported())
}
