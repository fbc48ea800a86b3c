//go:build unix

package agenttest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

// openClaude starts it through the launcher, if there is one.
func (u *user) openClaude(launcher ...string) *screen {
	s := u.open(append(launcher, "claude", "--permission-mode", "default")...)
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
	s.await(`──\n❯.` + regexp.QuoteMeta(strings.TrimSpace("/chipd "+command)))
	s.press("Enter")
	s.awaitGone(`──\n❯./chipd`)
}

func (s *screen) endTurn(t *turn) {
	t.send("", nil)
	s.awaitGone(`esc to interrupt`)
}

const server = `node -e 's = require("http").createServer().listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + s.address().port))'`

// pluginHooks deny one command of Bash, and ask for another.
const pluginHooks = `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command":
	"case $(cat) in *forbidden*) echo my plugin says no >&2; exit 2;; *doubtful*) cat ~/ask.json;; esac"}]}]}}`

// Each part leaves Claude Code between two turns.
func TestClaudeShowsChipsThatWorkByKeyboardAndMouse(t *testing.T) {
	t.Parallel() // it mostly waits
	u := newClaudeUser(t, "bash", P{})
	u.append("home/.claude/skills/careful/.claude-plugin/plugin.json", `{"name": "careful"}`)
	u.append("home/.claude/skills/careful/hooks/hooks.json", pluginHooks)
	u.append("home/ask.json", `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}`)
	u.run("chipd", "setup", "claude", "--keep-shell=false") // which the next one replaces
	u.setUp()
	assert.Empty(t, u.run("git", "status", "--porcelain"))
	s := u.openClaude()

	s.checkForegroundCalls()
	s.checkCallsMovedToTheBackground()
	s.checkPromptsTakenBack()
	s.checkResultsWithThePrompt()
	s.checkToolsAreNoEasierThanBash()
	s.checkExitEndsTheTasks()
}

func (s *screen) checkForegroundCalls() {
	s.tmux("pipe-pane", "cat > "+s.path("drawn"))
	t := s.say()
	s.checkQuickCallsMakeNoChip(t)
	s.checkPasswords(t)

	s.append("home/steps", "step-1\n")
	t.begin("Bash", P{"command": "tail -f ~/steps"})
	s.await(`[◐◓◑◒] tail -f ~/steps Running`)
	s.press("C-x", "Tab")
	s.answer(`\[ View \]`, "Enter")
	s.await(`│ step-1`)
	require.NoError(s, s.command("sh", "-c", "echo step-2 >> ~/steps").Run())
	s.await(`│ step-2`)
	s.press("Tab")
	s.answer(`\[ Cancel \]`, "Enter")
	assert.Contains(s, t.result(), "143")
	t.assertTimes(1, "The user cancelled")

	t.bash("seq 9000; echo error: cause-$((6 * 7)); seq 9000; exit 1")
	t.assertTimes(1, "error: cause-42")

	t.begin("Bash", P{"command": "trap '' TERM; " + endless})
	pid := s.awaitEndless()
	s.press("Escape")
	editortest.AwaitGone(s, pid)
	s.await(`Interrupted`)
}

func (s *screen) checkPasswords(t *turn) {
	t.begin("Bash", P{"command": strings.Replace(askForGitPassword, "me@", "", 1)})
	s.await(`\? git credential fill .*\n +Username for `)
	assert.Contains(s, s.drawnSince(0), chipMark, "the recording shows a chip")
	s.press("C-x", "Tab")
	s.awaitGone(`esc to interrupt`) // the field has the keys
	s.write("me")
	s.await(`Username for .*: me`)
	s.press("Enter")
	s.await(`Waiting for a password.*\n +Password for .*: _+`)
	s.typePassword(t) // the field still has them
	s.click(`✓ git credential .*(Dismiss)`)
	assert.NotContains(s, s.drawnSince(0), "sesame")

	t.begin("Bash", P{"command": askForGitPassword})
	s.await(`Password for .*: _+`)
	s.write("open-sesame") // at Claude's prompt, by mistake
	s.await(`❯.open-sesame`)
	s.press("Enter")
	s.await(`If this is the password(?s:.*)──\n❯.open-sesame`)
	s.press("C-u")
	s.await(`esc to interrupt`)
	s.click(`Password for .*: (_+)(?s:.*)esc to interrupt`)
	s.typePassword(t)
	t.assertTimes(0, "sesame")
	s.await(`✓ git credential`)
	s.press("C-x", "Tab", "Tab")
	s.answer(`Dismiss`, "Enter")
}

func (s *screen) typePassword(t *turn) {
	s.write("open-sesame")
	s.await(`Password for .*: •{11}`)
	s.press("Enter")
	assert.Equal(s, "11 [redacted]", t.result())
}

// chipMark is on every chip, and nowhere else on the screen.
const chipMark = "View"

// drawnSince returns all that the terminal has been sent after so many bytes. A typed sign shows that the recording has caught up.
func (s *screen) drawnSince(offset int) string {
	before := len(s.read("drawn"))
	s.write("§")
	require.Eventually(s, func() bool { return strings.Contains(s.read("drawn")[before:], "§") }, patience, 20*time.Millisecond)
	s.press("BSpace")
	s.awaitGone("§")
	return s.read("drawn")[offset:]
}

// checkQuickCallsMakeNoChip repeats a call that a busy machine has made slow enough to earn one.
func (s *screen) checkQuickCallsMakeNoChip(t *turn) {
	commands := []string{"true", "false", "echo lasting; sleep 0.4"}
	for deadline := time.Now().Add(patience); len(commands) > 0; {
		require.True(s, time.Now().Before(deadline), "no call is quick on this machine")
		offset, began := len(s.read("drawn")), time.Now()
		t.bash(commands[0])
		if time.Since(began) < 2*time.Second {
			assert.NotContains(s, s.drawnSince(offset), chipMark, commands[0])
			commands = commands[1:]
			continue
		}
		last := s.tasks()[len(s.tasks())-1]
		s.editor.Output(last.ID, P{"waitMs": patience.Milliseconds()})
		s.editor.Do("chips/dismiss", P{"taskId": last.ID})
		s.awaitGone(chipMark)
		s.drawnSince(0)
	}
}

// moveToBackground presses Ctrl+B twice, as Claude Code wants it in tmux, and returns the file that has the output.
func (s *screen) moveToBackground(t *turn, command string) string {
	t.begin("Bash", P{"command": command})
	s.insist(`to run in background`, func(string) { s.press("C-b", "C-b") })
	result := t.result()
	assert.Contains(s, result, "manually backgrounded")
	return outputFile.FindString(result)
}

func (s *screen) checkCallsMovedToTheBackground() {
	t := s.say()
	file := s.moveToBackground(t, "until rm ~/go 2>/dev/null; do sleep 0.1; done; echo moved-$((6 * 7)); exit 3")
	s.moveToBackground(t, endless)
	pid := s.awaitEndless()
	s.endTurn(t)
	s.await(`[◐◓◑◒] until rm .*Running.*\n[◐◓◑◒] echo .*Running`)
	s.startOwn("echo waiting-$((6 * 7))")
	s.await(`✓ echo waiting`)

	s.append("home/go", "")
	t.next()
	assert.Contains(s, t.bash("cat "+file), "moved-42")
	s.endTurn(t)
	s.click(`echo pid=.*(Cancel)`)
	editortest.AwaitGone(s, pid)
	t.next()
	t.assertTimes(2, "The user cancelled this")
	t.assertTimes(0, "waiting-42")
	s.endTurn(t)
	s.await(`✗ until rm .*Exited with code 3.*\n✓ echo waiting`) // they wait for a prompt of the person's

	t = s.say()
	for _, once := range []string{"failed with exit code 3", "moved-42", "waiting-42"} {
		t.assertTimes(1, once)
	}
	t.assertTimes(2, "The user cancelled this")
	s.endTurn(t)
}

// checkPromptsTakenBack does that with Esc before the model has answered, and with Up out of the queue.
func (s *screen) checkPromptsTakenBack() {
	s.startOwn("echo escaped-$((6 * 7))")
	s.await(`✓ echo escaped`)
	s.say()
	s.press("Escape")
	s.await(`──\n❯.` + promptMark)
	s.press("C-u")
	s.awaitGone(`──\n❯.` + promptMark)

	t := s.say()
	s.startOwn("echo queued-$((6 * 7))")
	s.await(`✓ echo queued`)
	s.write("second thoughts")
	s.insist(`──\n❯.second thoughts`, func(string) { s.press("Enter") })
	s.awaitGone(`✓ echo queued`)
	s.press("Up")
	s.await(`──\n❯.second thoughts`)
	s.press("C-u")
	t.bash("true")
	t.assertTimes(0, "second thoughts")
	t.assertTimes(1, "escaped-42")
	t.assertTimes(1, "queued-42")
	s.endTurn(t)
}

func (s *screen) checkResultsWithThePrompt() {
	t := s.say()
	s.append("project/main.c", "")
	t.use("Bash", P{"command": server, "run_in_background": true})
	t.use("Bash", P{"command": "echo main.c:1:1: error: watched-$((6 * 7)); " + endless, "run_in_background": true})
	s.await(`● node -e .*Ready http://127.0.0.1:\d+`)
	s.await(`echo main.c.*1 error`)
	s.endTurn(t)

	s.startOwn("echo unwanted-$((6 * 7))")
	s.click(`✓ echo unwanted.*(Dismiss)`)
	s.startOwn("echo mine-$((6 * 7)); exit 4")
	s.click(`✗ echo mine.*Exited with code 4.*(View)`)
	s.click(`(?s)\[ (Hide) \].*│ mine-42`)
	s.startOwn(`read -p 'Which one? ' a; echo got-$a`)
	s.await(`Which one\?.*Ctrl\+X Tab`)
	s.press("C-x", "Tab")
	s.await(`Which one\?.*answer`)
	s.write("blue")
	s.await(`blue`)
	s.press("Enter")
	s.await(`✓ read -p`)
	s.startOwn("true")
	assert.Equal(s, 3, strings.Count(s.await(`\[ [2-9] more \]`), chipMark))
	s.startOwn("")
	s.await(`(?s)(?:View.*){5}`)
	s.awaitGone(`more \]`) // the pane has taken the place of the chips above the prompt
	s.press("Escape")
	s.await(`more \]`)

	for range 2 {
		t = s.say()
		for _, once := range []string{"mine-42", "got-blue", "watched-42"} {
			t.assertTimes(1, once)
		}
		t.assertTimes(0, "unwanted-42")
		s.awaitGone(`Dismiss`)
		s.endTurn(t)
	}
}

func (s *screen) checkToolsAreNoEasierThanBash() {
	t := s.say()
	execute := t.toolPrefix + "execute"
	assert.Contains(s, t.use(execute, P{"command": "git push"}), "Permission to use Bash")
	assert.Contains(s, t.use(execute, P{"command": "echo forbidden >> runs"}), "my plugin says no")
	assert.Contains(s, t.use(execute, P{"command": "echo free >> runs; test -t 1 && echo terminal-$((6 * 7))"}), "terminal-42")

	t.begin(execute, P{"command": "echo doubtful >> runs"})
	s.answer(`Do you want to proceed`, "Enter")
	t.next()
	assert.Equal(s, "free\ndoubtful\n", s.read("project/runs"), "showing a command to the hooks does not run it")

	t.begin(execute, P{"command": "date +asked-once", "needs": []string{"network"}})
	s.answer(`Do you want to proceed`, "Enter")
	assert.Contains(s, t.result(), "asked-once", "Bash's question stands for the guard's")

	t.begin(execute, P{"command": "echo refused", "needs": []string{"network"}})
	assert.NotContains(s, s.await(`Accept +Decline`), "Allow it?")
	s.answer(`Accept +Decline`, "Escape")
	assert.Contains(s, t.result(), "The user said no")
	s.endTurn(t)
}

func (s *screen) checkExitEndsTheTasks() {
	pid := s.awaitEndless() // the watcher's
	s.tmux("set-option", "remain-on-exit")
	s.write("/exit")
	s.insist(`──\n❯./exit`, func(string) { s.press("Enter") })
	s.answer(`Exit and stop tasks`, "Enter")
	editortest.AwaitGone(s, pid)
}

func TestClaudeWithoutItsShellHasChipsToo(t *testing.T) {
	u := newClaudeUser(t, "bash", P{})
	project, settings := u.project(), u.read("home/.claude/settings.json")
	u.setUp("--keep-shell=false")
	assert.Empty(t, u.run("git", "status", "--porcelain"))
	s := u.openClaude()
	first := s.say()
	first.checkTools(false)

	first.send("execute", P{"command": "echo granted-$((6 * 7))", "needs": []string{"network"}})
	s.answer(`Accept +Decline`, "Enter")
	assert.Contains(t, first.result(), "granted-42")

	guarded := editortest.Spawn(t, s.command("chipd", "serve", "--shared"))
	guarded.Initialize(P{"initializationOptions": P{"guard": true}})
	ask := func() editortest.Call {
		defer s.await(`\? echo approved.*Review`)
		return guarded.Send("tools/call", P{
			"chatId": s.tasks()[0].ChatID, "name": "execute", "approvalWaitMs": patience.Milliseconds(),
			"arguments": P{"command": "echo approved-$((6 * 7))", "needs": []string{"network"}},
		})
	}
	byKeyboard := ask()
	s.press("C-x", "Tab")
	s.answer(`Review`, "Enter")
	s.press("Tab", "Tab")
	s.answer(`\[ Allow \]`, "Enter")
	assert.Contains(t, editortest.Result[P](byKeyboard)["text"], "approved-42")
	byMouse := ask()
	s.click(`\? echo approved.*(Review)`)
	s.click(`(?s)Beyond the sandbox: network.*\[ (Allow) \]`)
	assert.Contains(t, editortest.Result[P](byMouse)["text"], "approved-42")

	first.call("execute", P{"command": server, "run_in_background": true})
	s.await(`● node -e .*Ready`)
	s.endTurn(first)

	require.Contains(t, s.run("chipd", "setup", "claude", "--keep-shell=false"), "Without its own shell")
	s.run("chipd", "setup", "claude", "--undo")
	assert.NoDirExists(t, s.path("home/.claude/skills"))
	assert.NotContains(t, s.read("home/.claude.json"), `"chipd"`)
	assert.Empty(t, s.run("git", "status", "--porcelain", "--ignored"))
	assert.Equal(t, project, u.project())
	assert.Equal(t, settings, u.read("home/.claude/settings.json"))
}
