//go:build unix

package setup

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy"
)

func (s *scratch) git(args ...string) string {
	output, err := exec.Command("git", append([]string{"-C", s.Project, "-c", "user.name=A", "-c", "user.email=a@example.com"}, args...)...).CombinedOutput()
	require.NoError(s, err, "%s", output)
	return string(output)
}

func TestSetupOfClaudeLeavesGitCleanAndHoldsInAllWorktrees(t *testing.T) {
	for _, from := range []string{"my.app", "my.app/sub", "linked"} {
		s := newScratch(t, claude, map[string]string{
			"home/.claude/settings.json": `{"permissions": {"deny": ["Bash(git push:*)"]}}`,
			"my.app/.mcp.json":           "{}",
			"my.app/sub/file":            "",
		})
		main, linked := paths.Canonical(s.root+"/my.app"), s.root+"/linked"
		s.Project = main
		for _, command := range []string{"init", "add .", "commit -m Start", "worktree add ../linked"} {
			s.git(strings.Fields(command)...)
		}
		s.write("my.app/.git/info/exclude", "*.mine")
		s.git("status") // it may refresh the index
		before := s.tree()
		s.Project, s.KeepShell = filepath.Join(s.root, from), true

		s.apply()

		assert.Empty(t, s.apply().Changes)
		assert.Contains(t, peek(s.Home+"/.claude.json").Table("projects"), main)
		assert.Contains(t, s.tree()["my.app/.claude/settings.local.json"], modName(s.Setup))
		assert.FileExists(t, filepath.Join(s.Home, ".claude/skills", modName(s.Setup), "hooks/register.tsx"))
		other := *s
		for _, other.Project = range []string{main, linked} {
			assert.Empty(t, other.git("--no-optional-locks", "status", "--porcelain"))
			assert.Equal(t, policy.Deny, other.decide("git push"))
		}
		s.undo()
		assert.Equal(t, before, s.tree())
	}
}

func TestSetupSaysThatAnOldClaudeHasNoMods(t *testing.T) {
	for version, steps := range map[string]int{"2.1.99": 1, "2.1.287": 0, "10.0.0": 0} {
		s := newScratch(t, claude, nil)
		program := ownFile(s.root+"/bin/claude", "#!/bin/sh\necho '"+version+" (Claude Code)'\n")
		s.Agent.edits = func(s Setup) []fileEdits { return append(claude.edits(s), program) }
		t.Setenv("PATH", s.root+"/bin")

		assert.Len(t, s.apply().Steps, steps, version)
	}
}
