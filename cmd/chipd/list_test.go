//go:build unix

package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func TestListKeepsCommandsText(t *testing.T) {
	p, editor := placeWithEditor(t)
	const command = "# \x1b[2J\u009b\u202e\x7f\r\t日本\nexit 3"
	chip := editor.Finish(command, P{"chatId": "a\x1b]0;\nb"})

	table, _, _ := p.commandLine("list")
	encoded, _, _ := p.commandLine("list", "--json")

	assert.Equal(t, 2, strings.Count(table, "\n"))
	assert.Regexp(t, chip.TaskID+` +failed \(exit 3\) `, table)
	assert.Contains(t, table, `# \x1b[2J\u009b\u202e\x7f\r\t日本\nexit 3`)
	assert.NotRegexp(t, `[\p{Cc}\p{Cf}]`, strings.ReplaceAll(table+encoded, "\n", ""))
	var list wire.TaskList
	require.NoError(t, json.Unmarshal([]byte(encoded), &list))
	require.Len(t, list.Tasks, 1)
	assert.Equal(t, command, list.Tasks[0].Command)
}

func TestLookingAtStoredResultsStartsNoHostAndConsumesNothing(t *testing.T) {
	p, editor := placeWithEditor(t)
	finished := editor.Finish("echo stored").TaskID
	working := editor.StartInBackground("sleep 60")

	_, said, status := p.commandLine("stop", "--all")

	assert.Contains(t, said, "Stopped the host")
	assert.Zero(t, status)
	assert.False(t, editortest.Alive(working.PID))
	table, _, _ := p.commandLine("list")
	assert.Regexp(t, finished+` +completed .*\n`+working.ID+` +failed \(interrupted\)`, table)
	log, _, _ := p.commandLine("logs", "-f", finished)
	assert.Equal(t, "stored\n", log)
	_, said, status = p.commandLine("stop", "--all")
	assert.Contains(t, said, "No host is running")
	assert.Zero(t, status)
	assert.Equal(t, []string{finished, working.ID}, p.serve().Prepare().TaskIDs)
}

func TestCancelFromASubfolderEndsTheTask(t *testing.T) {
	p, editor := placeWithEditor(t)
	task := editor.StartInBackground("sleep 60")
	below := p.at("sub")

	_, said, status := below.commandLine("cancel", task.ID[:4])

	assert.Equal(t, "Cancelled "+task.ID+".\n", said)
	assert.Zero(t, status)
	assert.False(t, editortest.Alive(task.PID))
	assert.Len(t, editor.Prepare().Notices, 1)
	_, said, status = below.commandLine("cancel", "--workspace", "..", task.ID)
	assert.Contains(t, said, "had finished already: cancelled")
	assert.Zero(t, status)
}

func TestCommandLineMistakesNameTheCause(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	for line, cause := range map[string]string{
		"logs nope":                `no such task "nope"`,
		"cancel \x1b[2J":           `no such task "\x1b[2J"`,
		"logs --tail -1 t":         "must not be negative",
		"mcp --max-wait 0s":        "--max-wait must be",
		"mcp --max-bytes 5":        "--max-bytes must be",
		"start":                    "give a command",
		"logs":                     "takes one task id",
		"list --workspace missing": "--workspace must be a folder",
		"mcp --workspace missing":  "--workspace must be a folder",
	} {
		stdout, stderr, status := p.commandLine(strings.Fields(line)...)
		assert.Empty(t, stdout, line)
		assert.Contains(t, stderr, cause)
		assert.Equal(t, statusError, status, line)
	}
	stdout, _, _ := p.commandLine("list", "--json")
	assert.JSONEq(t, `{"tasks": []}`, stdout)
}

func TestListOfRunningTasksAndTheTailOfALog(t *testing.T) {
	p, editor := placeWithEditor(t)
	editor.Run("seq 5", P{"taskId": "job"})
	editor.StartInBackground("sleep 60", P{"taskId": "job-2"})

	table, _, _ := p.commandLine("list", "--running")

	assert.Regexp(t, `^ID .*\njob-2 .*\n$`, table)
	for count, want := range map[string]string{"0": "", "2": "4\n5\n", "9": "1\n2\n3\n4\n5\n"} {
		log, _, _ := p.commandLine("logs", "--tail", count, "job")
		assert.Equal(t, want, log)
	}
	_, said, status := p.commandLine("cancel", "jo")
	assert.Contains(t, said, `2 tasks start with "jo", such as job, job-2`)
	assert.Equal(t, statusError, status)
}
