//go:build unix

package server_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

func init() {
	actors["test with a server"] = func() {
		listener := listenOn("127.0.0.1:0")
		fmt.Printf("test server at http://%s/\n", listener.Addr())
		for {
			if _, err := os.Stat("fail"); err == nil {
				listener.Close()
				os.Exit(1)
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
}

func TestStatusSaysWhatTheProcessIsDoing(t *testing.T) {
	ed := newEditor(t)
	cancelled := ed.executeInBackground("sleep 600")
	ed.Cancel(cancelled)

	assert.Equal(t, "exited", ed.execute("exit 1").str("status"))
	assert.Equal(t, "exited", ed.execute("kill -SEGV $$").str("status"))
	assert.Equal(t, "stopped", ed.readProcess(cancelled, "").str("status"))
	assert.Equal(t, "running", ed.useTool("execute", P{"command": "sleep 600", "timeout": "10ms"}).str("status"))
	assert.Equal(t, "waiting_for_input", ed.execute("printf 'Name: '; read name").str("status"))
}

func TestFailingTestThatStartsAServerIsNoSuccess(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	call := ed.sendTool("execute", P{"command": named(t, "test with a server"), "timeout": "5m"}, P{"taskId": "test"})
	ed.AwaitChip("test", func(chip wire.Chip) bool { return chip.URL != "" })

	ed.write("fail", "")

	assert.Equal(t, "exit_code=1 success=false", ed.toolAnswer(call).shape())
}

func TestListeningInTheForegroundIsNoSuccessAndNoReasonToStop(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	call := ed.sendTool("execute", P{"command": actor(t, "listener"), "timeout": "5m"})

	answer := ed.toolAnswer(call)

	assert.Equal(t, "background_process_id running=true success=false url", answer.shape())
	assert.Equal(t, "ready", answer.str("status"))
	assert.Contains(t, answer.str("note"), "still runs")
	assert.NotRegexp(t, "stop|signal", answer.str("note"))
}

func TestProcessOutputReturnsWhenTheProcessBecomesReadyAndWaitsOnIfItWas(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.executeInBackground(gate + "; " + actor(t, "listener"))
	wait := P{"process_id": id, "wait_timeout": "90s"}
	first := ed.sendTool("process_output", wait)
	ed.Tasks()

	open()

	assert.Equal(t, "ready", ed.toolAnswer(first).str("status"))
	second := ed.sendTool("process_output", wait)
	ed.Cancel(id)
	assert.Equal(t, "stopped", ed.toolAnswer(second).str("status"))
}

func TestDialogueInADebuggerIsASuccess(t *testing.T) {
	editortest.Slow(t)
	needsProgram(t, "python3")
	ed := newEditor(t)
	ed.write("bug.py", "xs = [1, 2]\nbreakpoint()\nprint('over')\nraise SystemExit(4)\n")
	id := ed.execute("python3 bug.py").id()

	printed := ed.useTool("process_input", P{"process_id": id, "text": "p xs\n", "wait_timeout": longWait})
	ended := ed.useTool("process_input", P{"process_id": id, "text": "c\n", "wait_timeout": longWait})

	assert.Equal(t, "background_process_id running=true success=true waiting_for_input", printed.shape())
	assert.Equal(t, "waiting_for_input", printed.str("status"))
	assert.Contains(t, printed.str("output"), "[1, 2]")
	assert.Equal(t, "exit_code=4 success=false", ended.shape())
}

func TestProcessInputWaitsUntilItsPatternMatches(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	id := ed.execute("printf 'Go? '; read a; sleep 2; echo built; sleep 600").id()

	answer := ed.useTool("process_input", P{"process_id": id, "text": "y\n", "until": "built", "wait_timeout": longWait})

	assert.Contains(t, answer.str("output"), "built")
	assert.Equal(t, "running", answer.str("status"))
}

func TestSeveralLinesAreOnePasteOnlyWhereTypingWouldSpoilThem(t *testing.T) {
	for name, c := range map[string]struct{ modes, text, want string }{
		"commands":    {`\033[?2004h`, "commands 1\n  bt\nend\n", "commands 1\r  bt\rend\r"},
		"a tab":       {`\033[?2004h`, "a\tb\nc\n", "\x1b[200~a\tb\rc\x1b[201~\r"},
		"a block":     {`\033[?2004h`, "def f():\n    pass\n", "\x1b[200~def f():\r    pass\r\x1b[201~\r"},
		"one line":    {`\033[?2004h`, "a\n", "a\r"},
		"not asked":   {``, "a:\n b\n", "a:\r b\r"},
		"full-screen": {`\033[?2004h\033[?1049h`, "a:\n b\n", "a:\r b\r"},
	} {
		t.Run(name, func(t *testing.T) {
			ed := newEditor(t)
			command := fmt.Sprintf(`stty raw -echo; printf '%sgo\r\n'; dd bs=1 count=%d of=typed 2>/dev/null`, c.modes, len(c.want))
			id := ed.useTool("execute", P{"command": command, "ready_pattern": "go", "timeout": longWait}).id()

			ed.useTool("process_input", P{"process_id": id, "text": c.text})

			ed.finalOutput(id)
			assert.Equal(t, c.want, ed.contentsOf("typed"))
		})
	}
}

func TestSeveralLinesAreSeveralCommandsInGdb(t *testing.T) {
	needsProgram(t, "gdb")
	ed := newEditor(t)
	id := ed.useTool("execute", P{"command": "gdb -q -nx", "ready_pattern": `\(gdb\)`}).id()

	answer := ed.useTool("process_input", P{"process_id": id, "text": "print 6*7\nprint 6*9\nquit\n", "wait_timeout": longWait})

	assert.Regexp(t, `(?s)\$1 = 42.*\$2 = 54`, answer.str("output")+ed.finalOutput(id))
}

func TestFunctionTypedIntoPythonsPromptRuns(t *testing.T) {
	err := exec.Command("python3.13", "--version").Run() // a version manager's stand-in may be all there is
	if err != nil {
		t.Skip("python3.13 does not run:", err)
	}
	ed := newEditor(t)
	id := ed.execute("python3.13 -q").id()

	ed.useTool("process_input", P{"process_id": id, "text": "def f(n):\n    if n:\n        return 6 * n\n    return 0\n", "wait_timeout": longWait})
	answer := ed.useTool("process_input", P{"process_id": id, "text": "n = 7\nf(n)\n", "until": "^42$|Error", "wait_timeout": longWait})

	assert.Regexp(t, "(?m)^42$", answer.str("output"))
}

func TestWithoutATerminalLinesComeAsWritten(t *testing.T) {
	ed := newEditor(t)
	wide := strings.Repeat("x", 300)
	command := `test -t 0 || test -t 1 || echo pipes; cat; printf 'a  \n\tb\r\n\033[31mred\033[m\n' >&2; echo ` + wide

	answer := ed.useTool("execute", P{"command": command, "terminal": false, "timeout": longWait})

	assert.Equal(t, "pipes\na  \n\tb␍\nred\n"+wide, answer.str("output"))
}

func TestCancelEndsATaskWithoutATerminal(t *testing.T) {
	ed := newEditor(t)
	report := ed.Run("sleep 600 & echo pid=$! pid=$$; wait", P{"terminal": false, "readyPattern": "pid"})

	ed.Cancel(report.Task.ID)

	assertGone(t, editortest.PIDs(t, report.Output)...)
}

func TestMaxBytesBoundsAToolsOutput(t *testing.T) {
	ed := newEditor(t)

	small := ed.useTool("execute", P{"command": "seq 10000", "max_bytes": 500, "timeout": longWait})
	large := ed.useTool("execute", P{"command": "seq 10000", "max_bytes": 100_000, "timeout": longWait})
	page := ed.useTool("process_output", P{"process_id": small.id(), "from_line": 1, "max_bytes": 300})

	assert.LessOrEqual(t, len(small.str("output")), 500)
	assert.NotContains(t, large.fields, "truncated")
	assert.LessOrEqual(t, len(page.str("output")), 300)
}

func TestResultsDoNotRepeatALongCommand(t *testing.T) {
	ed := newEditor(t)
	heredoc := "cat > notes.txt <<'EOF'\n" + strings.Repeat("a line of the file\n", 40) + "EOF"

	answer := ed.execute(heredoc)

	assert.Equal(t, "cat > notes.txt <<'EOF'…", answer.str("command"))
	assert.Less(t, len(answer.Text), 140)
	assert.NotContains(t, ed.useTool("process_list", nil).Text, "a line of the file")
}

func TestModelIsToldThatGitOpensNoEditor(t *testing.T) {
	ed := newEditor(t)
	own := ed.neighbour().editor(P{"env": P{"GIT_EDITOR": "vi"}})

	assert.Contains(t, ed.listTools()[0].Description, "GIT_SEQUENCE_EDITOR")
	assert.Contains(t, ed.execute("git rebase -i HEAD~2").str("note"), "opens no editor")
	assert.NotContains(t, own.listTools()[0].Description, "opens no editor")
}

func TestDescriptionsTellTheTruthForEachClientInFewWords(t *testing.T) {
	ed := newEditor(t)
	version := ed.Run(`echo ${BASH_VERSINFO[0]}.${BASH_VERSINFO[1]}`).Output
	all := ed.neighbour().editor(P{"carryOver": true, "wake": true, "guard": true, "resultsWith": "either"}).listTools()
	none := ed.listTools()

	assert.Contains(t, none[0].Description, "bash "+version)
	assert.Contains(t, none[0].Description, "comes with the next message to you. That starts no new turn")
	assert.Contains(t, all[0].Description, "apply to later commands")
	assert.Contains(t, all[0].Description, "or your next result from one of these tools. Set wake_on_exit")
	for i := range all {
		all[i].Annotations = nil // no model reads them
	}
	const bytesPerToken = 4
	require.Less(t, len(rpc.Marshal(all)), 1600*bytesPerToken)
}
