package host

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
)

// restoreInterval is how often a host checks that its files are still there.
const restoreInterval = time.Second

// address is the files by which a running host is found. A cleaner of /tmp may
// remove the lock and the socket at any time. The pid file is in the state
// folder, and tells clients to wait for them instead of starting a second host.
// It is for one goroutine.
type address struct {
	host     Host
	lock     *os.File
	listener net.Listener
	pidFile  *os.File // nil while the state folder is unusable
}

// takeLock returns the locked file, or nil if another process holds it.
func takeLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	locked, err := system.TryLock(file)
	if locked && isAt(file, path) {
		return file, nil
	}
	file.Close()
	return nil, err
}

// isAt reports whether the open file still has the path.
func isAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	named, namedErr := os.Stat(path)
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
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

func (a *address) restorePIDFile() {
	path := a.host.pidPath()
	if isAt(a.pidFile, path) || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	a.pidFile.Close()
	a.pidFile, _ = takeLock(path) // the next check tries again
	if a.pidFile.Truncate(0) == nil {
		fmt.Fprint(a.pidFile, os.Getpid())
	}
}

// stopListening turns new clients away. The lock keeps them from starting the next host.
func (a *address) stopListening() {
	if isAt(a.pidFile, a.host.pidPath()) {
		_ = os.Remove(a.host.pidPath()) // unlocked, it would say nothing either
	}
	a.pidFile.Close()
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
