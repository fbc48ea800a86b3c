//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

// claudeShell starts commands as Claude Code does. tests/agents holds the real one against the same.
type claudeShell struct {
	*plugin
	shell   string
	session P // as the mod gives it; nil for no prefix
}

func newClaudeShell(t *testing.T, shell string) claudeShell {
	path, err := exec.LookPath(shell)
	if err != nil {
		t.Skip(err)
	}
	p := newHostPlace(t)
	g := p.plugin("--shell-prefix")
	return claudeShell{g, path, P{"host": g.Host, "chatId": agents.ChatOf("one"), "workspace": p.workspace, "attended": true}}
}

func (c claudeShell) without() claudeShell { return claudeShell{c.plugin, c.shell, nil} }

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'" }

// command hands the prefix a script, or else runs that with the shell.
func (c claudeShell) command(script string, env ...string) *exec.Cmd {
	cmd := c.chipd()
	cmd.Path, cmd.Args, cmd.SysProcAttr = c.shell, []string{c.shell, "-c", script}, &syscall.SysProcAttr{Setsid: true}
	cmd.Env = append(append(cmd.Env, "SHELL="+c.shell, "SANDBOX_RUNTIME=", "odd.name=1"), env...)
	if c.session != nil {
		cmd.Path, cmd.Args = c.Prefix, []string{c.Prefix, script}
		cmd.Env = append(cmd.Env, "CLAUDE_CODE_SHELL_PREFIX="+c.Prefix, "CHIPD_PREFIX="+string(rpc.Marshal(c.session)))
	}
	return cmd
}

// begin starts a call of the Bash tool. Its end gives the output, and then how the process ended.
func (c claudeShell) begin(command string, env ...string) (process *os.Process, end func() string) {
	output, err := os.OpenFile(filepath.Join(c.t.TempDir(), "output"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(c.t, err)
	defer output.Close()
	cmd := c.command(`{ test -z "$BASH" || set -o monitor; } && eval `+quoted(command)+" < /dev/null && pwd -P >| /dev/null", env...)
	cmd.Stdout, cmd.Stderr = output, output
	require.NoError(c.t, cmd.Start())
	return cmd.Process, func() string {
		_ = cmd.Wait() // its state says why
		data, err := os.ReadFile(output.Name())
		require.NoError(c.t, err)
		return string(data) + cmd.ProcessState.String()
	}
}

func (c claudeShell) run(command string, env ...string) string {
	_, end := c.begin(command, env...)
	return end()
}

func (c claudeShell) tasks() []wire.Task {
	var list wire.TaskList
	c.ask("task/list?session=one", P{}, &list)
	return list.Tasks
}

func (c claudeShell) prepare() (prepared wire.Prepared) {
	c.ask("attachments/prepare?session=one", P{}, &prepared)
	return prepared
}

func asks(chip wire.Chip) bool { return chip.Prompt != nil }

func TestBashCallGivesWhatItWouldWithoutThePrefix(t *testing.T) {
	commands := []string{
		`echo "it's" 'a && eval '"'b'"; echo err >&2; printf 'tab\t \r\n\033[1mbold\377\0end'; exit 3`,
		`echo "$- $0 $PWD $(umask)"; env | grep -v -e ^GPG_TTY= -e ^_= | cut -d= -f1 | sort`,
		`cat; test -t 0 || test -t 1 || test -t 2 || echo no terminal`,
		`seq 200000`,
		`no-such-program`,
		`kill -KILL $$`,
		`kill -QUIT $$; exit 5`,
		`test -z "$BASH" || { sleep 600 | sleep 600 & kill -0 -- -$(jobs -p) && echo a group; kill -9 %1; wait; } 2> /dev/null`,
	}
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			c := newClaudeShell(t, shell)
			for _, attended := range []bool{true, false} {
				c.session["attended"] = attended
				for _, command := range commands {
					want := strings.TrimSuffix(c.without().run(command), " (core dumped)")
					assert.Equal(t, want, c.run(command), "%s, attended: %v", command, attended)
				}
			}
			tasks := c.tasks()
			require.Len(t, tasks, 2*len(commands))
			assert.Equal(t, commands[0], tasks[0].Command)
			assert.Empty(t, c.prepare().Attachments, "Claude Code has told the model")
		})
	}
}

func TestBashCallAsksOnItsChipOnlyWhileAPersonCanAnswer(t *testing.T) {
	const command = `sh -c 'exec < /dev/tty && stty -echo && printf "Password: " > /dev/tty && read word && echo "${#word} $word"'`
	for name, earlier := range map[string]string{"bash": "", "zsh": "", "bash below the user's prefix": "bash -c"} {
		t.Run(name, func(t *testing.T) {
			c := newClaudeShell(t, strings.Fields(name)[0])
			c.session["earlier"] = earlier
			_, end := c.begin(command)
			chip := c.awaitChip(asks)
			c.ask("task/input", P{"taskId": chip.TaskID, "text": "open-sesame\n"}, nil)

			assert.True(t, chip.Prompt.Secret)
			assert.Equal(t, "11 [redacted]\nexit status 0", end())
			c.session["attended"] = false
			assert.Equal(t, c.without().run(command), c.run(command))
		})
	}
}

func TestBashCallEndsWithItsPrefixOrItsChip(t *testing.T) {
	const command = `trap '' TERM; setsid sleep 600 & echo pid=$$ pid=$! > pid; printf 'Go on? [y/n] ' > /dev/tty; read < /dev/tty`
	editortest.NeedsLinux(t, "setsid")
	c := newClaudeShell(t, "bash")
	process, end := c.begin(command)
	c.awaitChip(asks)
	require.NoError(t, process.Kill())
	end()
	c.awaitChip(func(chip wire.Chip) bool { return chip.Status == "cancelled" })
	editortest.AwaitGone(t, editortest.PIDs(t, c.contents(c.workspace, "pid"))...)
	assert.Empty(t, c.prepare().Notices, "Claude Code has ended it")

	_, end = c.begin(command)
	c.ask("task/cancel", P{"taskId": c.awaitChip(asks).TaskID}, nil)
	assert.Equal(t, "exit status 143", end())
	assert.Len(t, c.prepare().Notices, 1)
}

func TestBashCallReturnsAheadOfWhatItLeavesRunning(t *testing.T) {
	c := newClaudeShell(t, "bash")

	assert.Equal(t, "started\nexit status 0", c.run("sleep 600 & echo started"))

	assert.Equal(t, "working", c.awaitChip(anyChip).Status)
}

func TestBashCallRunsOnceIfTheHostStopsMeanwhile(t *testing.T) {
	c := newClaudeShell(t, "bash")
	_, end := c.begin(`echo once; printf 'Go on? [y/n] ' > /dev/tty; read < /dev/tty`)
	c.awaitChip(asks)

	require.NoError(t, c.chipd("stop", "--all").Run())

	assert.Regexp(t, `^once\nchipd: the command was interrupted.*\nexit status 1$`, end())
	assert.Equal(t, "no host\nexit status 4", c.run("echo no host; exit 4"))
}

func TestPrefixPassesThroughWhatItShouldNotRun(t *testing.T) {
	c := newClaudeShell(t, "bash")
	output := func(script string, env ...string) string {
		cmd := c.command(script, env...)
		cmd.Stdin = strings.NewReader("input")
		data, _ := cmd.Output() // the state says why
		return string(data) + cmd.ProcessState.String()
	}

	assert.Equal(t, "sandboxed\nexit status 0", c.run("echo sandboxed", "SANDBOX_RUNTIME=1"))
	assert.Equal(t, "new layout\nexit status 0", output(`[[ 1 ]] && eval "echo new layout"`, "CLAUDE_PROJECT_DIR="))
	assert.Equal(t, "input /bin/sh\nexit status 2", output(`cat; echo " $0"; exit 2`, "CLAUDE_PROJECT_DIR=/", "CLAUDE_CODE_CHILD_SESSION=1"), "a hook")
	assert.Equal(t, "1\nexit status 0", output(`printenv 'odd.name'`, "CLAUDE_PROJECT_DIR=/", "CLAUDE_CODE_CHILD_SESSION="), "a server")
	c.session["earlier"] = "echo -n"
	assert.Equal(t, "a hookexit status 0", output("a hook", "CLAUDE_PROJECT_DIR=/"))
	assert.Empty(t, c.tasks())

	c.session["earlier"] = ""
	editortest.Freeze(t, c.hostPID())
	assert.Equal(t, "frozen\nexit status 0", c.run("echo frozen"))
	require.NoError(t, syscall.Kill(c.hostPID(), syscall.SIGCONT))
}
