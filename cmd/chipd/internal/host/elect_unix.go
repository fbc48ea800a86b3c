//go:build unix

package host

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
)

// The descriptors that a host inherits from the client that started it, which
// may be of another release.
const (
	lockDescriptor     = 3
	listenerDescriptor = 4
)

// spawnIfElected starts the host if it gets the lock, which the host then holds
// for life. The socket listens before the host runs, so nobody waits for it.
func (h Host) spawnIfElected() (elected bool, err error) {
	lock, err := takeLock(h.lockPath())
	if lock == nil {
		return false, err
	}
	defer lock.Close()
	listener, err := h.listen()
	if err != nil {
		return false, err
	}
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return false, err
	}
	defer socket.Close()
	cmd, err := h.commandWith(lock, socket, "--detach")
	if err != nil {
		return false, err
	}
	return true, cmd.Run()
}

// Detach is the step between a client and the host that it starts: it starts
// the host and returns, so that an editor which ends its server's whole process
// tree does not reach the host.
func (h Host) Detach() error {
	cmd, err := h.commandWith(inherited(lockDescriptor), inherited(listenerDescriptor))
	if err != nil {
		return err
	}
	return cmd.Start()
}

func (h Host) commandWith(lock, socket *os.File, flags ...string) (*exec.Cmd, error) {
	cmd, err := h.command(flags...)
	if err != nil {
		return nil, err
	}
	cmd.Dir, cmd.ExtraFiles = "/", []*os.File{lock, socket}
	return cmd, nil
}

// inheritAddress returns what spawnIfElected has handed to this process.
func (h Host) inheritAddress() (*address, error) {
	lock, socket := inherited(lockDescriptor), inherited(listenerDescriptor)
	defer socket.Close()
	listener, err := net.FileListener(socket)
	if err != nil {
		return nil, fmt.Errorf("\"chipd host\" is started by \"chipd serve --shared\", not by hand: %w", err)
	}
	return &address{pidFile: pidFile{path: h.pidPath()}, host: h, lock: lock, listener: listener}, nil
}

func inherited(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "inherited")
}
