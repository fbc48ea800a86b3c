//go:build unix

package host

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeyIsTheSameForEveryNameOfAStateFolder(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dir, link))
	keys := Host{StateDir: dir + "/state"}.keys()

	assert.Equal(t, keys, Host{StateDir: link + "/state"}.keys())
	require.NoError(t, os.Mkdir(dir+"/state", 0o700))
	assert.Equal(t, keys, Host{StateDir: link + "/state"}.keys(), "making the state folder changes nothing")
	assert.NotEqual(t, keys, Host{StateDir: dir}.keys())
}

func TestOnlyAPeerOfTheSameUserIsAccepted(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "chipd") //nolint:usetesting // a socket's path must be short
	require.NoError(t, err)
	longest := filepath.Join(dir, strings.Repeat("x", maxSocketDir-len(dir)-1))
	t.Cleanup(func() { os.RemoveAll(dir) })
	t.Setenv(socketDirVariable, longest)
	require.NoError(t, CheckSocketFolder())
	h := Host{StateDir: t.TempDir(), Key: digest("a") + "-1234567"}
	require.NoError(t, os.Mkdir(h.folder(), 0o700))
	listener, err := h.listen()
	require.NoError(t, err)
	defer listener.Close()

	conn, err := h.dial()

	require.NoError(t, err)
	defer conn.Close()
	assert.ErrorContains(t, checkPeer(conn.(*net.UnixConn), os.Geteuid()+1), "belongs to the user")
}
