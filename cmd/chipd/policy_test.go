//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withRules gives the test's commands a scratch folder of rules.
func withRules(t *testing.T, rules string) {
	config := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", config)
	require.NoError(t, os.Mkdir(filepath.Join(config, "chipd"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(config, "chipd", "policy.toml"), []byte(rules), 0o600))
}

func TestPolicyListDoesNotCallBrokenRulesNone(t *testing.T) {
	withRules(t, "[[rule]]\ncommand = 'touch'\ndecision = 'forbid'\n")

	stdout, stderr, status := newPlace(t).piped("", "policy", "list")

	assert.Equal(t, 2, status)
	assert.Empty(t, stdout)
	assert.Contains(t, stderr, "line 3")
}

func TestPolicyCheckExplainsAndRunsNothing(t *testing.T) {
	withRules(t, "[[rule]]\ncommand = 'touch'\ndecision = 'deny'\nreason = \"Not \\u001b[2J here\"\n")
	t.Setenv("CHIPD_SANDBOX_OFF", "all")
	p := newPlace(t)

	denied, _, status := p.piped("", "policy", "check", "--json", "touch made")
	asked, _, _ := p.piped("", "policy", "check", "mkdir -p made")

	assert.Zero(t, status)
	assert.JSONEq(t, `{"decision": "deny", "sandboxed": false, "reason": "Not ⟨U+001B⟩[2J here"}`, denied)
	assert.Equal(t, "ask: There is no sandbox here, and no rule allows it\nIt would run without a sandbox.\n"+
		"\"Always\" would mean: In this workspace, let exactly `mkdir -p made` run.\n", asked)
	assert.NoFileExists(t, p.workspace+"/made")
}
