package sandbox

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/paths"
)

// shortTempDir leaves room for a socket's name, and has no links.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "s") //nolint:usetesting // its name would hold the test's
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return paths.Canonical(dir)
}

func TestGrantableIsWhatExists(t *testing.T) {
	root := shortTempDir(t)
	require.NoError(t, os.Mkdir(root+"/real", 0o700))
	require.NoError(t, os.Symlink("real", root+"/link"))

	assert.Equal(t, root+"/real", Grantable(root+"/link/"))
	assert.Equal(t, root+"/real", Grantable(root+"/link/new/file"))
	assert.Equal(t, root+"/real/new/", Grantable(root+"/link/new/"))
}

func TestProfileThatCannotBeEnforcedIsAnError(t *testing.T) {
	root := shortTempDir(t)
	for message, grant := range map[string]string{
		"absolute path":         "out",
		"ask for write:" + root: root + "/missing/file",
		"is chipd's own":        root + "/state/tasks/",
	} {
		_, err := newProfile(Request{Workspace: root + "/w", Env: []string{"HOME=" + root}, Private: []string{root + "/state"}, Write: []string{grant}}, candidates[0])
		assert.ErrorContains(t, err, message)
	}
	_, err := newProfile(Request{Workspace: root}, nil)
	assert.ErrorContains(t, err, "no sandbox")
}
