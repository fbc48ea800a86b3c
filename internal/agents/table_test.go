package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const inCall = `{"type":"tool.execution_start"}`

func TestCopilotsOptionsForItsShellRestrict(t *testing.T) {
	t.Parallel()
	for line, restricts := range map[string]bool{
		"copilot --deny-tool shell(rm)":              true,
		"copilot --yolo --deny-tool=shell(git:*)":    true,
		"copilot --excluded-tools view bash -p go":   true,
		"copilot --deny-tool write -p fix-the-shell": false,
		"copilot --allow-tool shell":                 false,
	} {
		assert.Equal(t, restricts, copilotRestriction(Call{Arguments: strings.Fields(line)}).Reason != "", line)
	}
}

func TestCopilotsLatestModeCounts(t *testing.T) {
	call := Call{Folder: t.TempDir(), Session: "s"}
	log := filepath.Join(call.Folder, "session-state", "s", "events.jsonl")
	require.NoError(t, os.MkdirAll(filepath.Dir(log), 0o700))
	changeTo := func(mode string) string {
		return `{"type":"session.mode_changed","data":{"newMode":"` + mode + `"}}` + "\n"
	}
	long := strings.Repeat("x", 4096)
	for text, restricts := range map[string]bool{
		long + "\n" + changeTo("plan") + long + changeTo("interactive"): true,
		changeTo("plan") + changeTo("interactive"):                      false,
	} {
		require.NoError(t, os.WriteFile(log, []byte(text+"\n"+inCall), 0o600))
		assert.Equal(t, restricts, copilotRestriction(call).Reason != "")
	}
}
