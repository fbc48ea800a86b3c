package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/sandbox/seccomp"
)

// keeperName is the first argument that makes the program the keeper of a room. It
// reads a layout from its link, confines itself, and then starts a process for
// each order, until the link closes. The layout and each order get an outcome.
const (
	keeperName     = "chipd-sandbox"
	linkDescriptor = 3
)

// order follows a byte that brings the process's descriptors.
type order struct {
	Program Program
	// Alone has the keeper adopt the filter from the last descriptor itself, so that no order may follow.
	Alone bool
}

type outcome struct {
	PID     int
	Errno   syscall.Errno
	Problem string // of the layout
}

// During init this goroutine is locked to its thread. Only that thread is
// confined, and only that one starts processes.
func init() {
	if len(os.Args) == 1 && os.Args[0] == keeperName {
		syscall.CloseOnExec(linkDescriptor)
		keep(os.NewFile(linkDescriptor, "link"))
		syscall.Exit(0)
	}
}

func keep(link *os.File) {
	outcomes := gob.NewEncoder(link)
	var l layout
	err := gob.NewDecoder(link).Decode(&l)
	if err == nil {
		err = l.confine()
	}
	if err != nil {
		_ = outcomes.Encode(outcome{Problem: err.Error()}) // a server that is gone needs no reason
		return
	}
	for last := (outcome{}); outcomes.Encode(last) == nil; {
		var o order
		files, err := receive(link)
		if err != nil || gob.NewDecoder(link).Decode(&o) != nil {
			return
		}
		last.PID, err = o.start(files)
		last.Errno, _ = errors.AsType[syscall.Errno](err)
	}
}

// start makes the process a child of the server, which so knows for how long the id is its own.
func (o order) start(files []int) (pid int, err error) {
	attributes := &syscall.ProcAttr{Dir: o.Program.Dir, Env: o.Program.Env, Sys: &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_PARENT}}
	if o.Alone {
		if err := seccomp.Adopt(files[len(files)-1]); err != nil {
			return 0, err
		}
		files = files[:len(files)-1]
	}
	for _, fd := range files {
		defer syscall.Close(fd)
		attributes.Files = append(attributes.Files, uintptr(fd))
	}
	return syscall.ForkExec(o.Program.Path, o.Program.Args, attributes)
}

// confine applies the layers that all commands of the room share.
func (l layout) confine() error {
	if l.Mounts {
		if err := l.mount(); err != nil {
			return fmt.Errorf("mounts: %w", err)
		}
	}
	// The second keeps the room's commands from tracing this process.
	if err := errors.Join(dropPrivileges(), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)); err != nil {
		return fmt.Errorf("capabilities: %w", err)
	}
	if l.Landlock > 0 {
		if err := l.applyLandlock(); err != nil {
			return fmt.Errorf("landlock: %w", err)
		}
	}
	if l.Broker {
		return nil // each parent has a filter of its own, with a listener
	}
	if err := seccomp.Install(compile(l.rules())); err != nil {
		return fmt.Errorf("seccomp: %w", err)
	}
	return nil
}

// openArea opens a path of the layout. That had no link when it was planned,
// and one that a running command has put there since must not widen the room.
func openArea(path string) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	if path == self {
		how.Resolve = 0
	}
	return unix.Openat2(unix.AT_FDCWD, path, &how)
}

// rootKeeps are the capabilities with which root works on other users' files
// and runs servers. None of them reaches past the layers.
const rootKeeps = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_KILL |
	1<<unix.CAP_SETUID | 1<<unix.CAP_SETGID | 1<<unix.CAP_NET_BIND_SERVICE

// dropPrivileges is for good: no program that is executed later gains any.
func dropPrivileges() error {
	sets, err := capabilities()
	if err != nil {
		return err
	}
	var kept uint32
	if os.Geteuid() == 0 {
		kept = sets[0].Permitted & rootKeeps
	}
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
}

func capabilities() (sets [2]unix.CapUserData, err error) {
	err = unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return sets, err
}
