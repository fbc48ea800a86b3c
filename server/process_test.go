//go:build unix

package server_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func init() {
	actors["listener"] = func() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			panic(err)
		}
		fmt.Printf("pid=%d serving at http://%s/\n", os.Getpid(), listener.Addr())
		time.Sleep(time.Hour)
		listener.Close()
	}
	// daemon is setsid(1), which macOS lacks.
	actors["daemon"] = func() {
		cmd := exec.Command("sleep", "600")
		cmd.Env, cmd.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
		if err := cmd.Start(); err != nil {
			panic(err)
		}
		fmt.Printf("pid=%d\n", cmd.Process.Pid)
	}
}

// outcome is how a task ended, in a form that is easy to compare.
func outcome(task wire.Task) string {
	text := task.Status + " " + task.Reason
	if task.ExitCode != nil {
		text += fmt.Sprint(" ", *task.ExitCode)
	}
	return strings.TrimSpace(text + " " + task.Signal)
}

func TestCommandsRunAsInAScript(t *testing.T) {
	editortest.Slow(t)
	longest := 1 << 20
	if runtime.GOOS == "darwin" {
		longest /= 2 // ARG_MAX is 1 MiB with the environment
	}
	ed := newEditor(t)
	for _, c := range []struct{ command, outcome, output string }{
		{`exec sh -c 'exit 7'`, "failed exited 7", ""},
		{`echo working; kill -KILL $$`, "failed signaled 137 SIGKILL", "working"},
		{"cat <<EOF\nhere &\nEOF", "completed exited 0", "here &"},
		{`echo a # note &`, "completed exited 0", "a"},
		{`echo "hi!there" \&`, "completed exited 0", "hi!there &"},
		{`true && echo both`, "completed exited 0", "both"},
		{`exec > >(sleep 0.05; cat); echo RESULT`, "completed exited 0", "RESULT"},
		{`test -t 0 && test -t 1 && stty size`, "completed exited 0", "40 120"},
		{`kill -TERM $PPID; echo supervised`, "completed exited 0", "supervised"},
		{"wc -c <<'EOF' | tr -d ' '\n" + strings.Repeat("é'\"$x\\\n", 25_000) + "EOF\necho $0 $#", "completed exited 0", "200000\nbash 0"},
		{": " + strings.Repeat("x", longest-20) + "; echo whole", "completed exited 0", "whole"},
	} {
		report := ed.Run(c.command)

		assert.Equal(t, c.outcome, outcome(report.Task), "%.60s", c.command)
		assert.Equal(t, c.output, report.Output, "%.60s", c.command)
		assert.Empty(t, report.Task.LeftoverTaskID)
		assert.False(t, report.Task.Backgrounded)
	}
}

func TestTextLikeAShellPromptIsNoFinish(t *testing.T) {
	editortest.Slow(t)
	editortest.NeedsLinux(t, "the system shows what a process waits for")
	ed := newEditor(t)
	gate, open := ed.gate("go")
	task := ed.StartInBackground(`printf 'user@host:~$ '; ` + gate + `; echo late; exit 3`)

	assert.Equal(t, "running", ed.Output(task.ID, P{"waitMs": 1000}).Task.Phase)
	open()

	report := ed.Output(task.ID, P{"waitMs": long})
	assert.Equal(t, "failed exited 3", outcome(report.Task))
	assert.Equal(t, "user@host:~$ late", report.Output)
}

func TestTailOfOutputIsNeverLost(t *testing.T) {
	ed := newEditor(t)
	for range editortest.Repeats(100) {
		output := ed.Run("seq 20000; printf END", P{"maxBytes": 256}).Output
		require.True(t, strings.HasSuffix(output, "\n20000\nEND"), output)
	}
}

func TestTrailingAmpersandMakesABackgroundTask(t *testing.T) {
	ed := newEditor(t)

	task := ed.Run(`nohup sh -c 'sleep 0.7; echo alive >marker' & # later`, P{"waitMs": nil}).Task

	assert.True(t, task.Backgrounded)
	assert.Equal(t, "completed", ed.AwaitFinishedChip(task.ID).Status)
	assert.FileExists(t, ed.path("marker"))
	assert.Len(t, ed.Tasks(), 1)
}

func TestTimeoutFailsTheTask(t *testing.T) {
	ed := newEditor(t)

	report := ed.Run("sleep 600", P{"timeoutMs": 50})

	assert.Equal(t, "failed timedOut 143 SIGTERM", outcome(report.Task))
	assert.Equal(t, "timed out", report.Row.Badge)
}

func TestActingOnATaskAsItExits(t *testing.T) {
	ed := newEditor(t)
	for i := range editortest.Repeats(100) {
		id := fmt.Sprint("t", i)
		for _, call := range []editortest.Call{
			ed.SendStart("true", P{"taskId": id}),
			ed.Send("task/resize", P{"taskId": id, "cols": 80, "rows": 24}),
			ed.Send("task/input", P{"taskId": id, "text": "x\n"}),
			ed.Send("task/cancel", P{"taskId": id}),
		} {
			if refusal := call.Reply().Error; refusal != nil {
				require.EqualValues(t, wire.CodeWrongState, refusal.Code, refusal.Message)
			}
		}
	}
}

func TestFailedLaunchNamesItsCauseAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, true)
	s.write("file", "")
	s.write("not-a-program", "\x00")
	for _, c := range []struct{ shell, cwd, cause, innocent string }{
		{"", "deleted", s.path("deleted"), "bash"},
		{"", "file", "not a directory", "bash"},
		{"no-such-shell", "", "no-such-shell", "directory"},
		{"/no/such/shell", "", "/no/such/shell", "enter"},
		{"./not-a-program", "", "not-a-program", "enter"},
	} {
		ed := s.editor(P{"shell": c.shell})

		refusal := ed.SendStart("true", P{"cwd": c.cwd, "background": true}).Refusal()

		assert.EqualValues(t, wire.CodeLaunch, refusal.Code)
		assert.Contains(t, refusal.Message, c.cause)
		assert.NotContains(t, refusal.Message, c.innocent)
		assert.Empty(t, ed.Tasks())
	}
	assert.Len(t, s.stored(), 2, "only the server's own lock, and the workspace's path")
}

func TestEnvironmentHasItsLayers(t *testing.T) {
	t.Parallel()
	s := newSite(t, false)
	s.env = append(s.env, "SHELL=/bin/false", "ELECTRON_RUN_AS_NODE=1", "CHIPD_TASK_ID=outer", "PAGER=less", "A=server", "B=server", "C=server", "D=server")
	s.write("sub/file", "")
	ed := s.editor(P{"env": P{"B": "options", "C": "options"}})

	report := ed.Run(`for v in A B C D ELECTRON_RUN_AS_NODE CI NO_COLOR AWS_PAGER PAGER TERM CHIPD_TASK_ID; do echo "$v=$(printenv $v || echo unset)"; done; pwd`,
		P{"taskId": "mine", "cwd": "sub", "env": P{"C": "task", "D": nil}})

	assert.Equal(t, []string{
		"A=server", "B=options", "C=task", "D=unset", "ELECTRON_RUN_AS_NODE=unset", "CI=unset", "NO_COLOR=unset",
		"AWS_PAGER=", "PAGER=cat", "TERM=xterm-256color", "CHIPD_TASK_ID=mine", s.path("sub"),
	}, strings.Split(report.Output, "\n"))
	assert.Equal(t, s.path("sub"), report.Task.Cwd)
}

func TestGitOpensNoPagerAndNoEditor(t *testing.T) {
	ed := newEditor(t, P{"env": P{"EDITOR": "vi"}})
	setUp := ed.Run(`git init -q . && git config user.name n && git config user.email n@example.com && git config core.pager less &&
		touch f && git add f && git commit -qm first && seq 500 >f`)
	require.Equal(t, "completed", setUp.Task.Status, setUp.Output)

	diff := ed.Run("git diff")
	assert.Equal(t, "completed exited 0", outcome(diff.Task))
	assert.Contains(t, diff.Output, "+500")
	assert.Equal(t, "failed exited 1", outcome(ed.Run("git commit --allow-empty").Task))
}

func TestLoginEnvFindsWhatRcFilesAdd(t *testing.T) {
	t.Parallel()
	bash, err := exec.LookPath("bash")
	require.NoError(t, err)
	s := newSite(t, true)
	s.env = append(s.env, "SHELL="+bash)
	s.write("bin/mytool", "#!/bin/sh\necho found\n")
	s.write(".bashrc", "[[ $- == *i* ]] || return\necho 'BANNER=Welcome!'\nexport PATH=$HOME/bin:$PATH\n")

	assert.Equal(t, "found", s.editor(P{"loginEnv": true}).Run("mytool; printenv BANNER").Output)
	assert.Equal(t, "failed exited 127", outcome(s.editor().Run("mytool").Task))
}

func TestBrokenLoginShellGivesAWarningAndTheServersEnvironment(t *testing.T) {
	editortest.Slow(t)
	t.Parallel()
	s := newSite(t, false)
	s.write("hanging-shell", "#!/bin/sh\nsleep 600\n")
	s.env = append(s.env, "SHELL="+s.path("hanging-shell"), "OWN=kept")

	ed := s.editor(P{"loginEnv": true})

	assert.Equal(t, "kept", ed.Run("echo $OWN").Output)
	assert.Contains(t, s.log.String(), "did not finish within 5s")
	assert.Len(t, editortest.Notifications[P](ed.Editor, "window/showMessage"), 1)
}

func TestDeeplyNestedCommandHarmsNobody(t *testing.T) {
	ed := newEditor(t)

	report := ed.Run("true && exit 3\n" + strings.Repeat("$[", 400_000))

	assert.Equal(t, "failed exited 3", outcome(report.Task))
}
