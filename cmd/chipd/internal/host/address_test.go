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

func TestKeyIsTheSameForEveryNameOfAPlace(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dir, link))
	key := Host{StateDir: dir + "/state", Workspace: dir}.Key()

	assert.Equal(t, key, Host{StateDir: link + "/state", Workspace: link}.Key())
	require.NoError(t, os.Mkdir(dir+"/state", 0o700))
	assert.Equal(t, key, Host{StateDir: link + "/state", Workspace: dir}.Key(), "making the state folder changes nothing")
	assert.NotEqual(t, key, Host{StateDir: dir, Workspace: dir}.Key())
	assert.NotEqual(t, key, Host{StateDir: dir + "/state", Workspace: dir + "/state"}.Key())
}

func TestOnlyAPeerOfTheSameUserIsAccepted(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "chipd") //nolint:usetesting // a socket's path must be short
	require.NoError(t, err)
	longest := filepath.Join(dir, strings.Repeat("x", maxSocketDir-len(dir)-1))
	t.Cleanup(func() { os.RemoveAll(dir) })
	t.Setenv(socketDirVariable, longest)
	require.NoError(t, secureSocketDir())
	h := Host{StateDir: dir, Workspace: dir}
	listener, err := net.Listen("unix", h.socketPath())
	require.NoError(t, err)
	defer listener.Close()

	conn, err := h.dial()

	require.NoError(t, err)
	defer conn.Close()
	assert.ErrorContains(t, checkPeer(conn.(*net.UnixConn), os.Geteuid()+1), "belongs to the user")
}
