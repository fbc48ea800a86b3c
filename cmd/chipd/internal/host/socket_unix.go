//go:build unix

package host

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// socketDirVariable moves the sockets' folder. By default that depends on
// nothing in the environment, since MCP clients start servers with little of it.
const socketDirVariable = "CHIPD_SOCKET_DIR"

// maxSocketDir leaves room for a socket's name in the 103 bytes that macOS allows its path.
const maxSocketDir = 77

// scope adds nothing to a key, since each user has a folder of sockets.
func scope() []string { return nil }

func socketDir() string {
	return cmp.Or(os.Getenv(socketDirVariable), fmt.Sprintf("/tmp/chipd-%d", os.Geteuid()))
}

// Folders lists where hosts can be reached, which no sandboxed command may do.
func Folders() []string { return []string{socketDir()} }

func (h Host) socketPath() string { return filepath.Join(socketDir(), h.Key()+".sock") }
func (h Host) lockPath() string   { return filepath.Join(socketDir(), h.Key()+".lock") }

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

// dial fails with ErrNoHost if nobody listens.
func (h Host) dial() (stream, error) {
	if err := secureSocketDir(); err != nil {
		return nil, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: h.socketPath()})
	if errors.Is(err, syscall.EAGAIN) { // its queue of connections is full
		return nil, h.errFrozen()
	}
	if err != nil {
		return nil, ErrNoHost
	}
	if err := checkPeer(conn, os.Geteuid()); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// listen replaces the socket of a host that died. The caller holds the lock.
func (h Host) listen() (*net.UnixListener, error) {
	if err := os.Remove(h.socketPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: h.socketPath()})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(h.socketPath(), 0o600); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// checkClient refuses a connection from another user.
func checkClient(conn net.Conn) error { return checkPeer(conn.(syscall.Conn), os.Geteuid()) }

func checkPeer(conn syscall.Conn, user int) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var uid int
	controlErr := raw.Control(func(fd uintptr) { uid, err = peerUID(int(fd)) })
	if controlErr != nil || err != nil {
		return cmp.Or(controlErr, err)
	}
	if uid != user {
		return fmt.Errorf("the other end of the host's socket belongs to the user %d", uid)
	}
	return nil
}
