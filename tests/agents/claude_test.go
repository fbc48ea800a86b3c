//go:build unix

package agenttest

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

// newClaudeUser has a committed project, and lets Bash run all but "git push" and "date".
func newClaudeUser(t *testing.T, shell string, settings P) *user {
	u := newUser(t, "claude")
	path, err := exec.LookPath(shell)
	require.NoError(t, err)
	u.env = append(u.env, "SHELL="+path, "CLAUDE_CODE_TMPDIR="+u.path("tmp"))
	u.append("home/.gitconfig", "[user]\nname = A\nemail = a@example.com\n")
	u.append("home/."+shell+"rc", "alias greet='echo hello from an alias'\n")
	u.append("home/.claude.json", string(rpc.Marshal(P{
		"hasCompletedOnboarding": true, "customApiKeyResponses": P{"approved": []string{"dummy"}},
		"projects": P{u.root: P{"hasTrustDialogAccepted": true}, u.path("project"): P{"hasTrustDialogAccepted": true}},
	})))
	settings["permissions"] = P{"allow": []string{"Bash", "Skill", "EnterWorktree"}, "ask": []string{"Bash(date:*)"}, "deny": []string{"Bash(git push:*)"}}
	require.NoError(t, os.WriteFile(u.path("home/.claude/settings.json"), rpc.Marshal(settings), 0o600))
	u.append("project/.claude/skills/count/SKILL.md", "---\ndescription: Counts\nallowed-tools: Bash\n---\nThe count is !`expr 4000 + 242`.\n")
	u.run("sh", "-c", "git add . && git commit -m Start")
	return u
}

// begin calls one of Claude Code's own tools.
func (t *turn) begin(tool string, arguments P) {
	t.request.answer <- reply{rand.Text(), tool, arguments}
}

// use also waits for the result.
func (t *turn) use(tool string, arguments P) string {
	t.Helper()
	t.begin(tool, arguments)
	return t.result()
}

func (t *turn) bash(command string) string { return t.use("Bash", P{"command": command}) }

// result returns the last tool's result in the next request.
func (t *turn) result() (last string) {
	t.Helper()
	var request struct{ Messages []struct{ Content any } }
	t.next()
	require.NoError(t, json.Unmarshal([]byte(t.request.body), &request))
	for _, message := range request.Messages {
		blocks, _ := message.Content.([]any)
		for _, block := range blocks {
			if block := block.(P); block["type"] == "tool_result" {
				text, isText := block["content"].(string)
				if last, _, _ = strings.Cut(text, "\n\n<system-reminder>"); !isText {
					last = string(rpc.Marshal(block["content"]))
				}
			}
		}
	}
	return last
}

// bashScript has commands, each with a pattern for its result, so that two runs cannot pass by failing alike.
var bashScript = [][2]string{
	{"pwd", "/project$"},
	{"cd sub", ""},
	{"pwd", "/project/sub$"},
	{"cd ..; export GONE=1", ""},
	{`echo "[$GONE]"`, `^\[\]$`},
	{"greet", "hello from an alias"},
	{`echo "$0 $-"`, "sh "},
	{`echo "it's" '"quoted"' \! 'é ✓'`, `it's "quoted" ! é ✓`},
	{"cat <<'END'\n$HOME && eval 'x'\nEND", "HOME && eval"},
	{"echo out; echo err >&2; echo out", "^out\nerr\nout$"},
	{`printf 'a\tb  \r\n\033[31mred\033[0m\rend'`, "a\tb  \r\n"},
	{`printf 'x\377y'`, "x.y"},
	{"echo failed; exit 3", "code 3\nfailed"},
	{"no-such-program", "code 127"},
	{"if then", "code [12]"},
	{"grep absent .mcp.json", ""},
	{"kill -TERM $$", "code 1[0-9]{2}"},
	{"cat; test -t 0 || test -t 1 || echo no terminal", "no terminal"},
	{"touch ~/outside && rm ~/outside && echo unguarded", "^unguarded$"},
	{"umask; ulimit -c", "^0"},
	{`env | cut -d= -f1 | sort | grep -vx -e _ -e GPG_TTY`, "CLAUDECODE"}, // gpg finds the terminal by that
	{"seq 30000", "Output too large"},
	{"seq 4000; false", "truncated"},
	{"yes | head -n 2", "^y\ny$"},
	{"tail -f /dev/null > /dev/null & echo $! > .git/left; echo left", "^left$"},
	{`kill "$(cat .git/left)" && echo it lived on`, "it lived on"},
	{"git status --porcelain; git log --format=%s", "^Start$"},
	{"git push", "denied"},
	{"echo forbidden", "my hook says no"},
}

// unattendedScript has the commands that would ask a person, if one were there.
var unattendedScript = [][2]string{
	{askForGitPassword, "could not read Password"},
	{"echo a && date", "approval|permission"},
}

const askForGitPassword = `git credential fill <<< url=https://me@example.com | awk -F= '/^password/ {print length($2), $2}'`

var (
	backgroundID = regexp.MustCompile(`ID: (\w+)`)
	outputFile   = regexp.MustCompile(`/\S+\.output`)
	varying      = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|\bb[0-9a-z]{8}\b`)
)

// playBashScript returns the result of each call, without the ids in it.
func (u *user) playBashScript(onScreen bool, worktree string) (results []string) {
	var t *turn
	script := bashScript
	if onScreen {
		s := u.openClaude()
		defer s.tmux("kill-server")
		t = s.say()
	} else {
		t, script = u.prompt(""), slices.Concat(script, unattendedScript)
		defer t.end()
	}
	check := func(result, pattern string) string {
		assert.Regexp(t, pattern, result)
		results = append(results, varying.ReplaceAllString(strings.ReplaceAll(result, worktree, "WORKTREE"), "ID"))
		return result
	}
	for _, call := range script {
		check(t.bash(call[0]), call[1])
	}
	file := outputFile.FindString(check(t.use("Bash", P{"command": "echo behind; exit 2", "run_in_background": true}), "background"))
	check(t.bash("until grep -q exited "+file+"; do sleep 0.1; done; cat "+file), `(?s)behind.*2`)
	if id := backgroundID.FindStringSubmatch(check(t.use("Bash", P{"command": endless, "timeout": 1000}), "time")); id != nil {
		pid := u.awaitEndless()
		check(t.use("TaskStop", P{"task_id": id[1]}), "stopped")
		editortest.AwaitGone(t, pid)
	}

	check(t.use("Skill", P{"skill": "count"}), "count")
	t.assertTimes(1, "The count is 4242")
	t.use("Agent", P{"description": "Help", "prompt": promptMark, "subagent_type": "general-purpose", "run_in_background": false})
	subagent := t
	if onScreen { // it always runs in the background there, so its request and the main one come in any order
		subagent = &turn{user: u}
		if subagent.next(); subagent.has("The count is") {
			t, subagent = subagent, t
		}
	}
	check(subagent.bash("cd sub; echo in a subagent"), "in a subagent")
	check(subagent.bash("git push"), "denied")
	if subagent.send("", nil); !onScreen {
		t.next()
	}
	t.use("EnterWorktree", P{"name": worktree})
	check(t.bash("pwd"), "worktrees/"+worktree)
	t.use("ExitWorktree", P{"action": "remove"})
	check(t.bash("pwd"), "/project$")
	t.assertTimes(0, "The user cancelled")
	return results
}

// endless is a command that only a signal ends.
const endless = "echo pid=$$ > ~/endless; tail -f /dev/null"

// awaitEndless returns the process of its shell, once that runs.
func (u *user) awaitEndless() int {
	require.Eventually(u, func() bool { return u.read("home/endless") != "" }, patience, 20*time.Millisecond)
	defer os.Remove(u.path("home/endless"))
	return editortest.PIDs(u, u.read("home/endless"))[0]
}

func TestClaudesBashGivesTheSameWithChipd(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash on the screen", "zsh on the screen", "bash with nobody there"} {
		t.Run(name, func(t *testing.T) {
			shell, onScreen := strings.Fields(name)[0], strings.HasSuffix(name, "screen")
			hook := P{"type": "command", "command": "if grep -q forbidden; then echo my hook says no >&2; exit 2; fi"}
			u := newClaudeUser(t, shell, P{"hooks": P{"PreToolUse": []P{{"matcher": "Bash", "hooks": []P{hook}}}}})
			without := u.playBashScript(onScreen, "first-tree")
			require.Empty(t, u.tasks())

			u.run("chipd", "setup", "claude")
			with := u.playBashScript(onScreen, "other-tree")

			assert.Equal(t, without, with)
			assert.GreaterOrEqual(t, len(u.tasks()), 30)
		})
	}
}

func (u *user) tasks() []wire.Task {
	return editortest.Result[wire.TaskList](u.editor.Send("task/list", P{})).Tasks
}
