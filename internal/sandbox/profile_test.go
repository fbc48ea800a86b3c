package sandbox

import (
	"os"
	"strings"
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
		"ask for write:" + root: root + "/missing",
		"is chipd's own":        root + "/state/tasks/",
	} {
		_, err := newProfile(Request{Workspace: root + "/w", Env: []string{"HOME=" + root}, Private: []string{root + "/state"}, Write: []string{grant}}, candidates[0])
		assert.ErrorContains(t, err, message)
	}
	_, err := newProfile(Request{Workspace: root}, nil)
	assert.ErrorContains(t, err, "no sandbox")
}

// This checks the text only. No test runs sandbox-exec.
func TestSeatbeltProfile(t *testing.T) {
	root := shortTempDir(t)
	t.Setenv("TMPDIR", root)
	workspace := root + `/w") (allow default`
	for _, folder := range []string{workspace + "/.git/hooks", root + "/.ssh"} {
		require.NoError(t, os.MkdirAll(folder, 0o700))
	}
	request := Request{Workspace: workspace, Env: []string{"HOME=" + root}, Private: []string{root + "/state"}}
	p, err := newProfile(request, []string{layerSeatbelt})
	require.NoError(t, err)

	args := p.seatbeltArgs()

	text := args[len(args)-1]
	assert.NotContains(t, text, root, "paths are parameters")
	rules := strings.TrimPrefix(text, seatbeltBase)
	for _, arg := range args[:len(args)-2] {
		name, path, _ := strings.Cut(strings.TrimPrefix(arg, "-D"), "=")
		rules = strings.ReplaceAll(rules, `(param "`+name+`")`, strings.NewReplacer(workspace, "WORKSPACE", p.temp, "TEMP", root, "~").Replace(path))
	}
	assert.Equal(t, `(allow file-write* (subpath TEMP))
(allow file-write* (subpath WORKSPACE))
(allow network-bind network-inbound network-outbound (subpath WORKSPACE))
(allow network-bind network-inbound network-outbound (subpath TEMP))
(deny file-write* (subpath WORKSPACE/.git/hooks))
(deny file-read-data file-write* network-outbound (subpath ~/.ssh))
(deny file-read-data file-write* network-outbound (subpath ~/state))
(deny file-write-unlink (literal WORKSPACE/.git))
(deny file-write-unlink (literal WORKSPACE))
`, rules)

	request.Network = true
	p, err = newProfile(request, []string{layerSeatbelt})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(p.seatbeltArgs(), " "), seatbeltNetwork)
}
