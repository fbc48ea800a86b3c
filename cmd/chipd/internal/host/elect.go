package host

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"syscall"
)

// The descriptors that a host inherits from the client that started it.
const (
	lockDescriptor     = 3
	listenerDescriptor = 4
)

// spawnIfElected starts the host if it gets the lock, which the host then holds
// for life. The socket listens before the host runs, so nobody waits for it.
func (h Host) spawnIfElected() (elected bool, err error) {
	lock, err := os.OpenFile(h.lockPath(), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return false, err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if !h.isLock(lock) {
		return false, nil
	}
	socket, err := h.listen()
	if err != nil {
		return false, err
	}
	defer socket.Close()
	cmd, err := h.command(lock, socket, "--detach")
	if err != nil {
		return false, err
	}
	return true, cmd.Run()
}

// isLock reports whether the file is still the host's lock. A leaving host, or
// a cleaner of /tmp, may have removed it.
func (h Host) isLock(f *os.File) bool {
	opened, openedErr := f.Stat()
	named, namedErr := os.Stat(h.lockPath())
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}

// listen replaces the socket of a host that died.
func (h Host) listen() (*os.File, error) {
	if err := os.Remove(h.socketPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: h.socketPath()})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	if err := os.Chmod(h.socketPath(), 0o600); err != nil {
		return nil, err
	}
	return listener.File()
}

func (h Host) command(lock, socket *os.File, flags ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, append([]string{"host", "--state-dir", h.StateDir, "--workspace", h.Workspace, "--linger", h.Linger.String()}, flags...)...)
	cmd.Dir, cmd.ExtraFiles = "/", []*os.File{lock, socket}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, nil
}

// Detach is the step between a client and the host that it starts: it starts
// the host and returns, so that an editor which ends its server's whole process
// tree does not reach the host.
func (h Host) Detach() error {
	cmd, err := h.command(inherited(lockDescriptor), inherited(listenerDescriptor))
	if err != nil {
		return err
	}
	return cmd.Start()
}

func inherited(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "inherited")
}
