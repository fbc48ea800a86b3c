//go:build unix

package policy

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The limit on a file's size cuts a write short as a full disk does. It is the
// whole process's, and would also cut the log that "go test" keeps, so the test has a process to itself.
func TestAlwaysOnAFullDiskLeavesTheRuleFileWhole(t *testing.T) {
	if os.Getenv("POLICY_TEST_ALONE") == "" {
		alone := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		alone.Env = append(os.Environ(), "POLICY_TEST_ALONE=1")
		output, err := alone.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	p := newPlace(t, true, "")
	p.write(p.workspaceFile(), sampleRules)
	always := p.check("curl example.com", "network").Always
	require.NotNil(t, always)
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))

	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(len(sampleRules) + 20), Max: usual.Max}))
	err := always.Store()
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	require.ErrorIs(t, err, syscall.EFBIG)
	stored, _ := os.ReadFile(p.workspaceFile())
	assert.Equal(t, sampleRules, string(stored))
	left, _ := os.ReadDir(filepath.Dir(p.workspaceFile()))
	assert.Len(t, left, 1)
	require.NoError(t, always.Store())
	p.expect(Allow, "curl example.com", "network")
	p.expect(Deny, "git push")
}
