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

// inPowerShells runs the test with each one that is installed. run returns all that a script printed, and its exit code.
func inPowerShells(t *testing.T, test func(t *testing.T, run func(string, *Reporter) (string, int))) {
	for _, name := range []string{"pwsh", "powershell"} {
		t.Run(name, func(t *testing.T) {
			path, err := exec.LookPath(name)
			if err != nil {
				t.Skipf("%s is not installed", name)
			}
			env := append(os.Environ(), "SELF="+path, "NO_COLOR=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
			test(t, func(text string, reporter *Reporter) (string, int) {
				args, env := Script{Shell: path, Text: text, Env: env}.PowerShellArgs(reporter)
				require.NotContains(t, strings.Join(args, " "), `"`)
				cmd := exec.Command(path, args...)
				cmd.Env, cmd.Dir = env, t.TempDir()
				printed, _ := cmd.CombinedOutput() // the code tells
				return strings.TrimSpace(strings.ReplaceAll(string(printed), "\r\n", "\n")), cmd.ProcessState.ExitCode()
			})
		})
	}
}

// failing is a program that exits with 42.
const failing = `& $env:SELF -NoProfile -Command 'exit 42'`

func TestPowerShellGetsItsTextUnharmed(t *testing.T) {
	inPowerShells(t, func(t *testing.T, run func(string, *Reporter) (string, int)) {
		long := strings.Repeat("é😀", 20_000)
		script := strings.Join([]string{
			`'a "b"  \" \\ %PATH% $x ` + "`" + ` & | ; *'`,
			"@'\nit's\n'@",
			`'` + long + `'.Length`,
			`[int][char]'ü'`,
			`@(Get-ChildItem env:CHIPD_[0-9]*).Count # and a comment`,
		}, "\n")

		printed, code := run(script, nil)

		assert.Equal(t, `a "b"  \" \\ %PATH% $x `+"` & | ; *\nit's\n60000\n252\n0", printed)
		assert.Zero(t, code)
	})
}

func TestPowerShellExitsWithTheCommandsOwnCode(t *testing.T) {
	inPowerShells(t, func(t *testing.T, run func(string, *Reporter) (string, int)) {
		for _, c := range []struct {
			script, prints string
			code           int
		}{
			{"exit 7", "", 7},
			{failing, "", 42},
			{failing + "; 'on'", "on", 0},
			{"Get-Item missing", "missing", 1},
			{"no-such-program", "no-such-program", 1},
			{"no-such-program; 'went on'", "went on", 0},
			{"throw 'up'", "up", 1},
			{"echo a |", "empty pipe element", 1},
			{"[pscustomobject]@{Colour = 'red'}", "red", 0},
		} {
			printed, code := run(c.script, nil)

			assert.Equal(t, c.code, code, c.script)
			assert.Contains(t, printed, c.prints, c.script)
			assert.NotContains(t, printed, "__", c.script)
		}
	})
}

func TestPowerShellRunsTheReporterLastAndKeepsItsCode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("cmd/chipd tests the real reporter there")
	}
	reporter := &Reporter{Path: filepath.Join(t.TempDir(), "it's a reporter"), Argument: "pipe"}
	require.NoError(t, os.WriteFile(reporter.Path, []byte("#!/bin/sh\necho $1 $(pwd) $COLOUR $CHIPD_REPORTER\n"), 0o700))
	inPowerShells(t, func(t *testing.T, run func(string, *Reporter) (string, int)) {
		for end, want := range map[string]int{"": 0, "exit 7": 7, failing: 42} {
			printed, code := run("cd /; $env:COLOUR = 'red'; "+end, reporter)

			assert.Equal(t, "pipe / red", printed, end)
			assert.Equal(t, want, code, end)
		}
	})
}
