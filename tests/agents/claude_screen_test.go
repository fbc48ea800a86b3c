//go:build unix

package agenttest

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func openClaude(t *testing.T, flags ...string) *screen {
	u := newClaudeUser(t, "bash", P{})
	u.setUp(flags...)
	assert.Empty(t, u.run("git", "status", "--porcelain"))
	s := u.open("claude", "--permission-mode", "default")
	s.await(`for shortcuts`)
	return s
}

// insist acts on a screen that matches, until it no longer does. Claude Code ignores a press on what has only just appeared.
func (s *screen) insist(pattern string, act func(text string)) {
	s.Helper()
	s.await(pattern)
	for deadline, due := time.Now().Add(patience), time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		text := s.await("")
		if !regexp.MustCompile(pattern).MatchString(text) {
			return
		}
		if time.Now().After(due) {
			act(text)
			due = time.Now().Add(10 * time.Second)
		}
	}
	require.FailNow(s, "the screen does not change", "it still matches %q:\n%s", pattern, s.await(""))
}

func (s *screen) answer(dialog, key string) {
	s.Helper()
	s.insist(dialog, func(string) { s.press(key) })
}

// click presses the mouse on the pattern's first group.
func (s *screen) click(pattern string) {
	s.Helper()
	s.insist(pattern, func(text string) {
		before := text[:regexp.MustCompile(pattern).FindStringSubmatchIndex(text)[2]]
		row, column := strings.Count(before, "\n")+1, utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:])+2
		s.write(fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<0;%[1]d;%[2]dm", column, row))
	})
}

func (s *screen) startOwn(command string) {
	s.write("/chipd " + command)
	s.await(`──\n❯./chipd ` + regexp.QuoteMeta(command))
	s.press("Enter")
	s.awaitGone(`──\n❯./chipd`)
}

func (s *screen) endTurn(t *turn) {
	t.send("", nil)
	s.awaitGone(`esc to interrupt`)
}

const server = `node -e 'require("http").createServer().listen(8123, "127.0.0.1", () => console.log("http://127.0.0.1:8123/"))'`

func TestClaudeShowsChipsThatWorkByKeyboardAndMouse(t *testing.T) {
	s := openClaude(t)
	first := s.say()

	first.begin("Bash", P{"command": `sh -c 'exec </dev/tty; stty -echo; printf "Password: " >/dev/tty; read w; echo ${#w} $w'`})
	s.await(`\? sh -c .*Waiting for a password.*\n +Password: _+`)
	s.press("C-x", "Tab")
	s.awaitGone(`esc to interrupt`) // the chips have the keys
	s.write("open-sesame")
	assert.NotContains(t, s.await(`Password: •{11}`), "sesame")
	s.press("Enter")
	assert.Equal(t, "11 [redacted]", first.result())
	s.click(`✓ sh -c .*(Dismiss)`)

	first.begin("Bash", P{"command": "echo step-$((6 * 7)); tail -f /dev/null"})
	s.click(`[◐◓◑◒] echo step.*Running.*(View)`)
	s.await(`│ step-42`)
	s.click(`echo step.*(Cancel)`)
	assert.Contains(t, first.result(), "143")

	first.bash("seq 9000; echo error: cause-$((6 * 7)); seq 9000; exit 1")
	first.assertTimes(1, "error: cause-42")
	first.use("Bash", P{"command": server, "run_in_background": true})
	s.await(`● node -e .*Ready http://127.0.0.1:8123/`)
	s.append("project/main.c", "")
	first.use("Bash", P{"command": "echo main.c:1:1: error: watched-$((6 * 7)); tail -f /dev/null", "run_in_background": true})
	s.await(`echo main.c.*1 error`)
	s.endTurn(first)

	s.startOwn("echo mine-$((6 * 7)); exit 4")
	s.await(`✗ echo mine.*Exited with code 4`)
	s.startOwn(`read -p 'Which one? ' a; echo got-$a`)
	s.await(`Which one\?.*Ctrl\+X Tab`)
	s.press("C-x", "Tab")
	s.await(`Which one\?.*answer`)
	s.write("blue")
	s.await(`blue`)
	s.press("Enter")
	s.await(`✓ read -p`)
	for i := range 3 {
		s.startOwn(fmt.Sprint("true ", i))
	}
	assert.Equal(t, 3, strings.Count(s.await(`\[ [3-9] more \]`), "[ View ]"))

	second := s.say()
	s.awaitGone(`Dismiss`)
	second.begin("Bash", P{"command": "trap '' TERM; tail -f /dev/null"})
	chip := s.awaitChip("trap", func(chip wire.Chip) bool { return chip.Status == "working" })
	s.await(`trap.*Running`)
	s.press("Escape")
	editortest.AwaitGone(t, s.editor.Output(chip.TaskID).Task.PID)
	s.await(`Interrupted`)

	third := s.say()
	for _, once := range []string{"mine-42", "got-blue", "watched-42", "The user cancelled"} {
		third.assertTimes(1, once)
	}
	third.assertTimes(0, "sesame")
	third.checkToolsAreNoEasierThanBash(s)
	s.endTurn(third)

	s.click(`node -e .*(Cancel)`)
	woken := &turn{user: s.user}
	woken.next()
	woken.assertTimes(2, "The user cancelled")
}

func (t *turn) checkToolsAreNoEasierThanBash(s *screen) {
	execute := t.toolPrefix + "execute"
	assert.Contains(t, t.use(execute, P{"command": "git push"}), "Permission to use Bash")
	assert.Contains(t, t.use(execute, P{"command": "test -t 1 && echo terminal-$((6 * 7))"}), "terminal-42")

	t.begin(execute, P{"command": "date +asked-once", "needs": []string{"network"}})
	s.answer(`Do you want to proceed`, "Enter")
	assert.Contains(t, t.result(), "asked-once", "Bash's question stands for the guard's")

	t.begin(execute, P{"command": "echo refused", "needs": []string{"network"}})
	assert.NotContains(t, s.await(`Accept +Decline`), "Allow it?")
	s.answer(`Accept +Decline`, "Escape")
	assert.Contains(t, t.result(), "The user said no")
}

func TestClaudeWithoutItsShellHasChipsToo(t *testing.T) {
	s := openClaude(t, "--keep-shell=false")
	first := s.say()
	first.checkTools(false)

	first.send("execute", P{"command": "echo granted-$((6 * 7))", "needs": []string{"network"}})
	s.answer(`Accept +Decline`, "Enter")
	assert.Contains(t, first.result(), "granted-42")
	first.call("execute", P{"command": server, "run_in_background": true})
	s.await(`● node -e .*Ready`)
	s.endTurn(first)

	guarded := editortest.Spawn(t, s.command("chipd", "serve", "--shared"))
	guarded.Initialize(P{"initializationOptions": P{"guard": true}})
	guarded.Send("tools/call", P{"chatId": s.tasks()[0].ChatID, "name": "execute", "arguments": P{"command": "touch approved", "needs": []string{"network"}}})
	s.click(`\? touch approved.*(Review)`)
	s.click(`(?s)Beyond the sandbox: network.*\[ (Allow) \]`)
	assert.Equal(t, "completed", s.editor.Output(s.tasks()[2].ID, P{"waitMs": patience.Milliseconds()}).Task.Status)
	require.NoError(t, os.Remove(s.path("project/approved")))

	require.Contains(t, s.run("chipd", "setup", "claude", "--keep-shell=false"), "Without its own shell")
	s.run("chipd", "setup", "claude", "--undo")
	assert.NoDirExists(t, s.path("home/.claude/skills"))
	assert.NotContains(t, s.read("home/.claude.json"), `"chipd"`)
	assert.Empty(t, s.run("git", "status", "--porcelain", "--ignored"))
}
