//go:build unix

package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s *scratch) status() Status {
	status, err := s.Status()
	require.NoError(s, err)
	return status
}

func (s *scratch) replace(path, old, with string) {
	require.Contains(s, s.tree()[path], old)
	s.write(path, strings.Replace(s.tree()[path], old, with, 1))
}

func TestStatusNamesWhatSetupWouldHaveToChange(t *testing.T) {
	const config = "project/.codex/config.toml"
	for drifted, change := range map[string]func(*scratch){
		"mcp_servers.chipd.args": func(s *scratch) { s.replace(config, "'--guard', ", "") },
		"hooks.UserPromptSubmit": func(s *scratch) { s.write("project/.codex/hooks.json", "{}") },
		"rule":                   func(s *scratch) { s.write("home/.codex/rules/new.rules", `prefix_rule(["rm"], "forbidden")`) },
	} {
		for _, keepShell := range []bool{true, false} {
			s := newScratch(t, codex, nil)
			s.KeepShell = keepShell
			s.apply()

			change(s)

			status := s.status()
			require.Len(t, status.Drift, 1)
			assert.Equal(t, drifted, status.Drift[0].Made[0].Path)
			assert.Equal(t, keepShell, status.KeepShell)
			s.apply()
			assert.Empty(t, s.status().Drift)
		}
	}
}

func TestStatusAllowsForTuningAndAnotherEnvironment(t *testing.T) {
	const config = "project/.codex/config.toml"
	s := newScratch(t, codex, nil)
	s.Flags = []string{"--state-dir", s.StateDir}
	s.apply()

	s.replace(config, "'--guard', ", "'--guard', '--max-wait', '5s', ")
	s.replace(config, "= 10000", "= 20000")
	t.Setenv("SET_LATER", "1")
	s.Program, s.Flags = "/another/chipd", nil

	assert.Empty(t, s.status().Drift)
}

func TestRenamedOrCopiedProjectIsStillSetUpAndCanBeUndone(t *testing.T) {
	for _, agent := range Agents {
		for _, move := range [][]string{{"mv"}, {"cp", "-R"}} {
			for _, repeated := range []bool{false, true} {
				s := newScratch(t, agent, handWritten)
				before, first := s.tree(), s.Project
				s.apply()
				s.Project = filepath.Join(s.root, "renamed")
				require.NoError(t, exec.Command(move[0], append(move[1:], first, s.Project)...).Run())

				status := s.status()
				assert.True(t, status.Recorded)
				byPath := agent.root != nil // its user's settings name the project
				assert.Equal(t, byPath, len(status.Drift) > 0)
				if repeated {
					assert.Equal(t, byPath, len(s.apply().Changes) > 0)
					assert.Empty(t, s.status().Drift)
				}
				s.undo()

				records := filesIn(filepath.Dir(s.recordPath()), ".json")
				assert.Len(t, records, len(move)-1, "only the original of a copy is still set up")
				original := s.Setup
				original.Project = first
				_, err := original.Undo(false)
				require.NoError(t, err)
				require.NoError(t, os.RemoveAll(first))
				require.NoError(t, os.Rename(s.Project, first))
				assert.Equal(t, before, s.tree())
			}
		}
	}
}

func TestUndoWithoutARecordNamesWhatIsLeft(t *testing.T) {
	s := newScratch(t, codex, nil)
	s.apply()
	require.NoError(t, os.Remove(s.recordPath()))

	report, err := s.Undo(false)

	require.NoError(t, err)
	require.Len(t, report.Remains, 2)
	left := report.Remains[0].TakenBack
	assert.Equal(t, "features.shell_tool", left[len(left)-1].Path)
}
