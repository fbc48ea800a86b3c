// Package host lets all clients of one user, state folder and workspace share
// one server process: it finds or starts that host, forwards to it, and is it.
package host

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/chipd/chipd/server"
)

// socketDirVariable moves the sockets' folder. By default that depends on
// nothing in the environment, since MCP clients start servers with little of it.
const socketDirVariable = "CHIPD_SOCKET_DIR"

// maxSocketDir leaves room for a socket's name in the 103 bytes that macOS allows its path.
const maxSocketDir = 77

// Host names a host, which need not be running.
type Host struct {
	StateDir  string // absolute
	Workspace string // absolute
	Version   string // of this program
	// Linger is how long a host that this process starts outlives its last client.
	Linger time.Duration
}

// key is short because a socket's path has about 100 bytes at most.
func (h Host) key() string {
	sum := sha256.Sum256([]byte(resolved(h.StateDir) + "\x00" + server.Canonical(h.Workspace)))
	return hex.EncodeToString(sum[:10])
}

// resolved follows the links in a path whose last parts may not exist yet.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

func socketDir() string {
	return cmp.Or(os.Getenv(socketDirVariable), fmt.Sprintf("/tmp/chipd-%d", os.Geteuid()))
}

func (h Host) socketPath() string { return filepath.Join(socketDir(), h.key()+".sock") }
func (h Host) lockPath() string   { return filepath.Join(socketDir(), h.key()+".lock") }
func (h Host) logPath() string    { return filepath.Join(h.StateDir, "hosts", h.key()+".log") }

// secureSocketDir makes the sockets' folder, and refuses one that anyone else
// could reach into.
func secureSocketDir() error {
	dir := socketDir()
	if !filepath.IsAbs(dir) || len(dir) > maxSocketDir {
		return fmt.Errorf("%s must be an absolute path of at most %d bytes, not %q", socketDirVariable, maxSocketDir, dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("%w; set %s to a private folder", err, socketDirVariable)
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode().Perm()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return fmt.Errorf("%s must be a folder of this user with mode 0700; remove it, or set %s to such a folder", dir, socketDirVariable)
	}
	return nil
}

// checkPeer refuses a connection to or from another user.
func checkPeer(conn *net.UnixConn, user int) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var uid int
	if controlErr := raw.Control(func(fd uintptr) { uid, err = peerUID(int(fd)) }); controlErr != nil || err != nil {
		return cmp.Or(controlErr, err)
	}
	if uid != user {
		return fmt.Errorf("the other end of the host's socket belongs to the user %d", uid)
	}
	return nil
}

// Nearest returns the host of the nearest folder, from the workspace upwards,
// that has a live one; else h itself.
func (h Host) Nearest() Host {
	for candidate := h; ; {
		if conn, err := candidate.dial(); err == nil {
			conn.Close()
			return candidate
		}
		parent := filepath.Dir(candidate.Workspace)
		if parent == candidate.Workspace {
			return h
		}
		candidate.Workspace = parent
	}
}
