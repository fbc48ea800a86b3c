//go:build unix

package host

import (
	"fmt"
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
	if err := CheckSocketFolder(); err != nil {
		return false, err
	}
	lock, err := takeLock(h.lockPath())
	if err != nil {
		return false, fmt.Errorf("%w: %w: %w", errUnavailable, errStateFolder, err)
	}
	if lock == nil {
		return false, nil
	}
	defer lock.Close()
	listener, err := h.listen()
	if err != nil {
		return false, fmt.Errorf("%w: %w", errUnavailable, err)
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
	a := &address{pidFile: pidFile{path: h.lockPath(), file: lock}, host: h, listener: listener}
	a.writePID()
	h.removeDead()
	return a, nil
}

// address is the files by which a running host is found. A person may delete them
// at any time, with the state folder. It is for one goroutine.
type address struct {
	pidFile
	host     Host
	listener net.Listener
}

// restore makes again whichever files are missing, unless another host has taken
// their place. It reports whether the listener is a new one.
func (a *address) restore() (listensAnew bool) {
	a.restorePIDFile()
	if _, err := os.Stat(a.host.SocketPath()); err == nil || !isAt(a.file, a.path) || CheckSocketFolder() != nil {
		return false
	}
	listener, err := a.host.listen()
	if err != nil {
		return false
	}
	a.listener.Close()
	a.listener = listener
	return true
}

// stopListening turns new clients away. The lock keeps them from starting the next host.
func (a *address) stopListening() { a.listener.Close() }

// release lets the next host start.
func (a *address) release() {
	if isAt(a.file, a.path) {
		a.host.removeFiles()
	}
	a.file.Close()
}

// removeDead clears away the files of hosts that were killed, and whose confinement may never come again.
func (h Host) removeDead() {
	for _, other := range h.all() {
		if lock, _ := takeLock(other.lockPath()); lock != nil {
			other.removeFiles()
			lock.Close()
		}
	}
}

// removeFiles needs the lock. What it cannot remove, the next host replaces.
func (h Host) removeFiles() {
	_ = os.Remove(h.listeningPath())
	_ = os.Remove(h.SocketPath())
	_ = os.Remove(h.lockPath())
}

func inherited(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "inherited")
}
