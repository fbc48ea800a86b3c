package host

import (
	"errors"
	"net"
	"os"
	"os/exec"

	"golang.org/x/sys/windows"
)

// address is the pipe by which a running host is found, and the lock that keeps
// a second host from starting. Nobody can remove either. It is for one goroutine.
type address struct {
	pidFile
	lock     *os.File
	listener net.Listener
}

// spawnIfElected starts the host if it gets the lock, which the host then holds
// for life, as its standard input. It returns when the host has closed its
// standard output, which it does once it listens.
func (h Host) spawnIfElected() (elected bool, err error) {
	lock, err := h.takePipeLock()
	if lock == nil {
		return false, err
	}
	defer lock.Close()
	cmd, err := h.commandWith(lock, "--detach")
	if err != nil {
		return false, err
	}
	cmd.WaitDelay = joinLimit
	_, err = cmd.Output()
	return true, err
}

// takePipeLock makes a pipe that is never used, and that only one can make. It
// returns nil if another process has.
func (h Host) takePipeLock() (*os.File, error) {
	name := h.SocketPath() + "-lock"
	const flags = windows.PIPE_ACCESS_INBOUND | windows.FILE_FLAG_FIRST_PIPE_INSTANCE
	handle, err := windows.CreateNamedPipe(windows.StringToUTF16Ptr(name), flags, windows.PIPE_REJECT_REMOTE_CLIENTS, 1, 0, 0, 0, nil)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_PIPE_BUSY) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), name), nil
}

// Detach is the step between a client and the host that it starts: it starts
// the host and returns, so that an editor which ends its server's whole process
// tree does not reach the host.
func (h Host) Detach() error {
	cmd, err := h.commandWith(os.Stdin)
	if err != nil {
		return err
	}
	cmd.Stdout = os.Stdout
	return cmd.Start()
}

func (h Host) commandWith(lock *os.File, flags ...string) (*exec.Cmd, error) {
	cmd, err := h.command(flags...)
	if err != nil {
		return nil, err
	}
	cmd.Stdin = lock
	cmd.Dir, err = windows.GetSystemDirectory() // a process's own cannot be deleted
	return cmd, err
}

// inheritAddress listens, with the lock that spawnIfElected has handed to this process.
func (h Host) inheritAddress() (*address, error) {
	if lock, _ := h.takePipeLock(); lock != nil { // whatever fails here fails in listen too
		lock.Close()
		return nil, errors.New(`"chipd host" is started by "chipd serve --shared", not by hand`)
	}
	listener, err := h.listen()
	if err != nil {
		return nil, err
	}
	os.Stdout.Close()
	return &address{pidFile: pidFile{path: h.lockPath()}, lock: os.Stdin, listener: listener}, nil
}

// restore makes the pid file if it is missing. The listener is never a new one.
func (a *address) restore() (listensAnew bool) {
	a.restorePIDFile()
	return false
}

// stopListening turns new clients away. The lock keeps them from starting the next host.
func (a *address) stopListening() {
	a.file.Close()        // an open file cannot be removed
	_ = os.Remove(a.path) // unlocked, it says nothing either
	a.listener.Close()
}

// release has the lock go with the process. The next host could not listen
// while connections to this one are open.
func (*address) release() {}
