package server_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newGuardedRepository returns an editor in ~/project, whose branches differ in their tracked settings.
func newGuardedRepository(t *testing.T) (*editor, guardedSite) {
	needsPrograms(t, "git")
	_, s := newGuardedEditor(t)
	ed := s.connect()
	ed.Initialize(P{"rootUri": "file://" + s.makeFolder("project"), "initializationOptions": P{"guard": true}})
	ed.outside(`git config --global user.name a; git config --global user.email a@example.com
		git init -q -b main; mkdir .vscode; echo 1 | tee .vscode/settings.json file; git add .; git commit -qm first
		git switch -qc edits; echo 2 | tee .vscode/settings.json file; git commit -qam edits
		git switch -qc adds main; echo {} > .mcp.json; git add .; git commit -qm adds
		git switch -qc removes main; git rm -qr .vscode; git commit -qm removes
		git switch -q main; git init -q --bare ../remote.git; git remote add origin ../remote.git`)
	return ed, s
}

// outside runs a command as the person, and returns its output.
func (ed *editor) outside(command string) string {
	ed.t.Helper()
	report := ed.Run("set -e; export GIT_PAGER=cat\n" + command)
	require.Equal(ed.t, "completed", report.Task.Status, report.Output)
	return report.Output
}

// succeedsAfterOneQuestion also requires that the sandbox was not in the command's way.
func (ed *editor) succeedsAfterOneQuestion(command string) {
	ed.t.Helper()
	_, answer := ed.executeApproved(P{"command": command, "timeout": longWait})
	require.Equal(ed.t, true, answer.fields["success"], answer.Text)
	require.Empty(ed.t, answer.Task.Blocked, command)
}

func TestGitChangesTrackedSettingsWholeAfterOneQuestion(t *testing.T) {
	ed, _ := newGuardedRepository(t)

	for _, branch := range []string{"edits", "adds", "removes", "main"} {
		ed.succeedsAfterOneQuestion("git switch " + branch)
		assert.Equal(t, "## "+branch, ed.outside("git status -sb"))
	}
	ed.outside("echo 3 | tee .vscode/settings.json file")
	ed.succeedsAfterOneQuestion("git stash")
	assert.Empty(t, ed.outside("git status -s"))
	ed.succeedsAfterOneQuestion("git stash pop")
	assert.Equal(t, "3\n3", ed.outside("cat .vscode/settings.json file"))
}

func TestGitAddsAWorktreeBesideTheWorkspaceAfterOneQuestion(t *testing.T) {
	ed, _ := newGuardedRepository(t)

	ed.succeedsAfterOneQuestion("git worktree add ../x")

	assert.Equal(t, "## x", ed.outside("git -C ../x status -sb"))
}

func TestGitPushSetsItsUpstreamAfterOneQuestion(t *testing.T) {
	ed, s := newGuardedRepository(t)

	ed.succeedsAfterOneQuestion("git push -u origin main")

	assert.Equal(t, "## main...origin/main", ed.outside("git status -sb"))
	strays, _ := filepath.Glob(s.home + "/remote.git/objects/tmp*")
	assert.Empty(t, strays)
}

func TestRefusedGitCommandChangesNothing(t *testing.T) {
	ed, s := newGuardedRepository(t)

	ed.answer(ed.ask("execute", P{"command": "git switch edits"}), P{"refuse": true})
	ed.answer(ed.ask("execute", P{"command": "git worktree add ../x"}), P{"refuse": true})

	assert.Equal(t, "## main", ed.outside("git status -sb; git branch --list x"))
	assert.NoDirExists(t, s.home+"/x")
}
