//go:build unix

// Package agenttest runs real agents after "chipd setup", with a scripted model. See run.sh.
package agenttest

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/wire"
)

// The commands compute what they print, so that a request has it only as their output.

// Claude Code keeps its shell in another way, which tests/claude covers.
var keepers = []string{"codex", "gemini", "copilot", "opencode"}

func TestSetupForAProject(t *testing.T) {
	u := newUser(t, keepers...)
	before := u.project()
	u.setUp()

	first := u.prompt("")
	first.checkTools(true)
	assert.True(t, first.has("Keep your own shell for quick commands"))
	first.execute("touch free")
	require.NoError(t, os.Remove(u.path("project/free")), first.conversation())
	first.startFailure("alpha")
	alpha := first.end()
	u.letFail("alpha")

	other := u.prompt("")
	other.assertTimes(0, "alpha-42")
	other.startFailure("beta")
	beta := other.end()
	u.letFail("beta")

	second := u.prompt(alpha)
	second.assertTimes(1, "alpha-42")
	second.call("process_list", P{})
	second.assertTimes(0, "beta")
	second.end()
	third := u.prompt(alpha)
	third.assertTimes(1, "alpha-42")
	third.end()
	other = u.prompt(beta)
	other.assertTimes(1, "beta-42")
	other.assertTimes(0, "alpha")
	other.end()

	for _, options := range u.limited {
		limited := u.promptWith("", options)
		limited.call("execute", P{"command": "touch limited", "timeout": "3s"})
		limited.end()
		assert.NoFileExists(t, u.path("project/limited"), "with %q", options)
	}

	u.run("chipd", "setup", *agentName, "--undo")
	assert.Equal(t, before, u.project())
}

func TestSetupForTheUserWithTheShellOff(t *testing.T) {
	u := newUser(t)
	before := u.project()
	u.setUp("--user", "--keep-shell=false")

	first := u.prompt("")
	first.checkTools(!u.unlisted)
	first.checkEnvironmentAndRules()
	first.checkEditorCancels()
	first.checkPasswordFromAttach()
	first.checkApprovalFromTheCommandLine()
	first.startFailure("alpha")
	session := first.end()
	u.letFail("alpha")
	second := u.prompt(session)
	second.assertTimes(1, "alpha-42")
	second.end()
	assert.Equal(t, before, u.project())

	u.run("chipd", "setup", *agentName, "--user", "--undo")
	for path, text := range u.original {
		assert.True(t, strings.HasPrefix(u.read(path), text), "%s is as it was, before what trusting has added:\n%s", path, u.read(path))
	}
	assert.NoFileExists(t, u.path("home/.config/chipd/policy.toml"))
	last := u.prompt("")
	assert.True(t, last.has(u.ownShell))
	assert.False(t, last.has("process_signal"))
	last.end()
}

// setUp sets variables afterwards, as a user activates a venv.
func (u *user) setUp(flags ...string) {
	u.run(append([]string{"chipd", "setup", *agentName}, flags...)...)
	u.shellOff = slices.Contains(flags, "--keep-shell=false")
	u.trust(u)
	assert.Regexp(u, `(?m)^ok .* is set up for`, u.run("chipd", "doctor"))
	u.env = append(u.env, "SSH_AUTH_SOCK="+u.path("ssh-agent"), "VIRTUAL_ENV="+u.path("venv"))
}

func (t *turn) has(pattern string) bool {
	return regexp.MustCompile(pattern).MatchString(t.request.body)
}

func (t *turn) checkTools(ownShell bool) {
	require.True(t, t.has(`"name":"`+t.nameOf("execute")+`"`), "chipd's tools are offered")
	assert.Equal(t, ownShell, t.has(t.ownShell), "the agent's shell is offered")
}

// conversation is the part of the request that a failure shows.
func (t *turn) conversation() string {
	_, conversation, _ := strings.Cut(t.request.body, promptMark)
	return fmt.Sprintf("%.6000s", conversation)
}

func (t *turn) assertTimes(want int, text string) {
	t.Helper()
	assert.Equal(t, want, strings.Count(t.request.body, text), "times %q in %s", text, t.conversation())
}

func (t *turn) execute(command string) { t.call("execute", P{"command": command, "timeout": "50s"}) }

func (t *turn) checkEnvironmentAndRules() {
	t.execute("cd sub && export CARRIED=yes")
	t.execute(`echo "${PWD##*/},$CARRIED,${SSH_AUTH_SOCK##*/},${VIRTUAL_ENV##*/}"`)
	if *agentName == "opencode" { // which carries nothing over, and applies its own rules
		t.assertTimes(1, "project,,ssh-agent,venv")
		t.execute("true && git push origin")
		t.assertTimes(1, "specified a rule which prevents")
		return
	}
	t.assertTimes(1, "sub,yes,ssh-agent,venv")
	if *agentName == "copilot" { // which has no rules in files, and can only refuse its shell
		t.request.answer <- reply{"own", "bash", P{"command": "echo own-$((6 * 7))", "description": "own"}}
		t.next()
		t.assertTimes(0, "own-42")
		return
	}
	t.execute("git push")
	assert.True(t, t.has("A rule from the settings of"), t.conversation())
}

func (t *turn) checkEditorCancels() {
	t.send("execute", P{"command": "sleep 600", "timeout": "50s"})
	chip := t.awaitChip("sleep 600", func(chip wire.Chip) bool { return chip.Status == "working" })
	assert.Equal(t, "cancelled", t.editor.Cancel(chip.TaskID).Status)
	t.next()
	t.assertTimes(1, "The user cancelled it")
}

func (t *turn) checkPasswordFromAttach() {
	t.execute(`read -rsp 'Password: ' word; echo; echo "length-${#word} $word"`)
	chip := t.awaitChip("read", func(chip wire.Chip) bool { return chip.Prompt != nil && chip.Prompt.Secret })
	attach := t.command("chipd", "attach", chip.TaskID)
	attach.Stdin = strings.NewReader("open-sesame-77\n")
	require.NoError(t, attach.Run())
	t.editor.AwaitFinishedChip(chip.TaskID)
	t.call("process_output", P{"process_id": chip.TaskID})
	t.assertTimes(1, "length-14")
	t.assertTimes(0, "open-sesame-77")
}

func (t *turn) checkApprovalFromTheCommandLine() {
	t.send("execute", P{"command": "echo granted-$((6 * 7))", "needs": []string{"network"}, "timeout": "50s"})
	if t.declines {
		t.next()
		t.assertTimes(0, "granted-42")
		return
	}
	chip := t.awaitChip("granted", func(chip wire.Chip) bool { return chip.Approval != nil })
	t.run("chipd", "approve", chip.TaskID)
	t.next()
	t.assertTimes(1, "granted-42")
}

// failure is a command that fails once it is given a line.
func failure(name string) string {
	return fmt.Sprintf("%s() { read; echo %[1]s-$((6 * 7)); exit 3; }; %[1]s", name)
}

func (t *turn) startFailure(name string) {
	t.call("execute", P{"command": failure(name), "run_in_background": true})
	require.True(t, t.has(`(running in the background|waiting for input), process_id`) && t.has(name), t.conversation())
}

// letFail ends the command of startFailure between two turns.
func (u *user) letFail(name string) {
	chip := u.awaitChip(name, func(wire.Chip) bool { return true })
	u.editor.Do("task/input", P{"taskId": chip.TaskID, "text": "\n"})
	assert.Equal(u, "failed", u.editor.AwaitFinishedChip(chip.TaskID).Status)
}
