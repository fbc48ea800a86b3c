//go:build unix

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/cmd/chipd/internal/setup"
)

func TestMisplacedQuotesAreNamed(t *testing.T) {
	t.Parallel()
	for advice, args := range map[string][]string{
		"use quotes: chipd run 'echo false'":   {"run", "echo", "false"},
		"-la; put a command and its options":   {"run", "ls", "-la"},
		"--force; put a command and its":       {"policy", "check", "git", "push", "--force"},
		"put chipd's flags before the command": {"start", "echo hello", "--chat", "c"},
		`--wrong; see "chipd run --help"`:      {"run", "--wrong", "true"},
	} {
		_, stderr, status := newPlace(t).commandLine(args...)

		assert.NotZero(t, status)
		assert.Contains(t, stderr, advice)
	}
}

func TestAgentIsNamedByItsProgramOrItsTitle(t *testing.T) {
	for name, want := range map[string]string{"Codex": "codex", "claude-code": "claude", "Gemini CLI": "gemini"} {
		agent, err := agentNamed(name)

		require.NoError(t, err)
		assert.Equal(t, want, agent.Name)
	}
	_, err := agentNamed("claude codex")
	assert.ErrorContains(t, err, `not "claude codex"`)
}

func TestAttachShowsAFinishedTaskThoughStdinHasEnded(t *testing.T) {
	p := newHostPlace(t)
	id := p.start("echo $((6 * 7))00")
	p.followLog(id).rest()

	stdout, _, status := p.piped("", "attach", id)

	assert.Zero(t, status)
	assert.Contains(t, stdout, "4200")
}

func TestSetupListsItsOwnFilesALineEach(t *testing.T) {
	whole := []settings.Edit{{}}

	text := describeChanges([]setup.Change{
		{Path: "a.ts", Created: true, Made: whole},
		{Path: "old.ts", Deleted: true, TakenBack: whole},
		{Path: "settings.json", Created: true, Made: []settings.Edit{{Path: "on", Value: true}}},
		{Path: "b.ts", Created: true, Made: whole},
	})

	assert.Equal(t, "\nsettings.json (new)\n  + on: true\n\nNew files of chipd's own:\n  a.ts\n  b.ts\n\nFiles deleted:\n  old.ts\n", text)
}
