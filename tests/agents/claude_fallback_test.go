//go:build unix

package agenttest

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// showParent tells a task from a command that Claude Code has started itself.
const showParent = "echo $OWN $(ps -o args= -p $PPID)"

func (u *user) writeProgram(path, script string) {
	u.append(path, "#!/bin/sh\n"+script+"\n")
	require.NoError(u, os.Chmod(u.path(path), 0o700))
}

func TestClaudeKeepsItsPrefixAndWorksWithoutChipd(t *testing.T) {
	u := newClaudeUser(t, "bash", P{})
	u.writeProgram("own-prefix", `OWN=yes exec bash -c "$1"`)
	u.env = append(u.env, "CLAUDE_CODE_SHELL_PREFIX="+u.path("own-prefix"))
	u.run("sh", "-c", `cp "$(command -v chipd)" .. && PATH=/usr/bin:/bin ../chipd setup claude && git worktree add ../linked`)
	const inTask, prefix = "yes chipd-supervisor", "home/.local/state/chipd/chipd-prefix"
	s := u.openClaude("env", "-C", "../linked")

	first := s.say()
	first.checkTools(true)
	assert.Contains(t, first.bash(showParent), inTask, "in another worktree")
	require.NoError(t, os.Remove(u.path("chipd")))
	assert.Contains(t, first.bash(showParent), inTask, "without the program")

	require.NoError(t, os.Rename(u.path(prefix), u.path("chipd-prefix")))
	u.writeProgram(prefix, "exec "+u.path("chipd-prefix")+` "$1 && true"`) // as a later Claude Code might end its script
	assert.Regexp(t, "^yes claude", first.bash(showParent), "with an unknown layout")
	require.NoError(t, os.Rename(u.path("chipd-prefix"), u.path(prefix)))

	u.run("chipd", "stop", "--all")
	assert.Regexp(t, "^yes claude", first.bash(showParent), "without a host")
	require.NoError(t, os.RemoveAll(u.path("home/.local/state/chipd")))
	assert.Regexp(t, "^yes claude", first.bash(showParent), "without the state folder")
	s.endTurn(first)

	second := u.prompt("")
	assert.Regexp(t, "^yes claude", second.bash(showParent), "from the start")
	second.end()
}

func TestClaudesSandboxIsNotLeft(t *testing.T) {
	u := newClaudeUser(t, "bash", P{"sandbox": P{"enabled": true, "allowUnsandboxedCommands": false}})
	u.run("chipd", "setup", "claude")
	first := u.openClaude().say()

	assert.Equal(t, "1 []", first.bash(`echo "$SANDBOX_RUNTIME [$CLAUDE_CODE_SHELL_PREFIX]"`))
	assert.Contains(t, first.use(u.toolPrefix+"execute", P{"command": "true"}), "only in Claude Code's sandbox")
	assert.Empty(t, u.tasks())
}

func TestClaudeWithoutModsStillRunsCommands(t *testing.T) {
	u := newClaudeUser(t, "bash", P{"disableAllHooks": true})
	assert.Regexp(t, `Remove disableAllHooks from \S+/home/.claude/settings.json.* there are no chips`, u.run("chipd", "setup", "claude"))
	s := u.openClaude()
	first := s.say()

	assert.Regexp(t, "^claude", first.bash(showParent))
	assert.Empty(t, u.tasks())
	for command, result := range map[string]string{"echo tool-$((6 * 7))": "tool-42", "git push": "A rule from the settings of Claude Code"} {
		first.send("execute", P{"command": command})
		s.answer(`Do you want to proceed`, "Enter")
		assert.Contains(t, first.result(), result)
	}
}
