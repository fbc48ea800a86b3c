//go:build unix

package host

import (
	"net"
	"os"
)

// address is the files by which a running host is found. A cleaner of /tmp may
// remove the lock and the socket at any time. It is for one goroutine.
type address struct {
	pidFile
	host     Host
	lock     *os.File
	listener net.Listener
}

// restore makes again whichever files are missing, unless another host has taken
// their place. It reports whether the listener is a new one.
func (a *address) restore() (listensAnew bool) {
	a.restorePIDFile()
	_, err := os.Lstat(a.host.socketPath())
	locked := isAt(a.lock, a.host.lockPath())
	if err == nil && locked {
		return false
	}
	if secureSocketDir() != nil {
		return false
	}
	if !locked {
		lock, _ := takeLock(a.host.lockPath()) // the next check tries again
		if lock == nil {
			return false
		}
		a.lock.Close()
		a.lock = lock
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
func (a *address) stopListening() {
	if isAt(a.file, a.path) {
		_ = os.Remove(a.path) // unlocked, it would say nothing either
	}
	a.file.Close()
	a.listener.Close()
	if isAt(a.lock, a.host.lockPath()) {
		_ = os.Remove(a.host.socketPath()) // the next host would replace it anyway
	}
}

// release lets the next host start.
func (a *address) release() {
	if isAt(a.lock, a.host.lockPath()) {
		_ = os.Remove(a.host.lockPath()) // the next host would use it again
	}
	a.lock.Close()
}
