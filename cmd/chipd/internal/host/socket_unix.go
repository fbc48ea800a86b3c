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
	"runtime"
	"syscall"
)

// socketDirVariable moves the socket out of the state folder, which keeps a link to
// it. So a client finds the host without the variable, which few MCP clients pass on.
const socketDirVariable = "CHIPD_SOCKET_DIR"

// maxSocketDir leaves room for a socket's name in the 103 bytes that macOS allows its path.
const maxSocketDir, maxSocketPath = 77, 103

// socketFolders lists where a host can be reached besides its state folder, which no sandboxed command may do.
func socketFolders() []string { return []string{os.Getenv(socketDirVariable)} }

// SocketPath is the socket, or a link to it.
func (h Host) SocketPath() string { return filepath.Join(h.folder(), h.Key+".sock") }

// listeningPath is the socket itself.
func (h Host) listeningPath() string {
	target, _ := os.Readlink(h.SocketPath())
	return cmp.Or(target, h.SocketPath())
}

// CheckSocketFolder makes the folder that the variable names, if it is set, and
// refuses one that anyone else could reach into.
func CheckSocketFolder() error {
	dir := os.Getenv(socketDirVariable)
	if dir == "" {
		return nil
	}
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

// atAddress calls use with an address of the socket that is short enough, however long its path.
func atAddress(path string, use func(*net.UnixAddr) error) error {
	if len(path) <= maxSocketPath {
		return use(&net.UnixAddr{Name: path})
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	if runtime.GOOS != "linux" {
		return fmt.Errorf("%s is too long for a socket; set %s to a short, private folder", path, socketDirVariable)
	}
	return use(&net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(path))})
}

// dial fails with ErrNoHost if nobody listens.
func (h Host) dial() (socket, error) {
	var conn *net.UnixConn
	err := atAddress(h.listeningPath(), func(address *net.UnixAddr) (err error) {
		conn, err = net.DialUnix("unix", nil, address)
		return err
	})
	switch {
	case errors.Is(err, syscall.EAGAIN): // its queue of connections is full
		return nil, h.errFrozen()
	case errors.Is(err, fs.ErrPermission) && h.lives():
		return nil, fmt.Errorf("%w: a sandbox or a permission keeps this process from the one that runs: %w", errUnavailable, err)
	case err != nil:
		return nil, ErrNoHost
	}
	if err := checkPeer(conn, os.Geteuid()); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// listen replaces the socket of a host that died. The caller holds the lock.
func (h Host) listen() (listener *net.UnixListener, err error) {
	path := h.SocketPath()
	_ = os.Remove(path) // what stays shows below
	if dir := os.Getenv(socketDirVariable); dir != "" {
		path = filepath.Join(dir, filepath.Base(path))
		_ = os.Remove(path)
		if err := os.Symlink(path, h.SocketPath()); err != nil {
			return nil, err
		}
	}
	err = atAddress(path, func(address *net.UnixAddr) error {
		listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(path, 0o600); err != nil {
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
