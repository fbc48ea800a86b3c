package sandbox

import (
	"encoding/gob"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// launcherName is the first argument that makes the program a launcher. It
// reads an order from its link, answers with one byte, and executes the program.
// If anything fails, the reason follows that byte.
const (
	launcherName   = "chipd-sandbox"
	linkDescriptor = 3
)

// The launcher's answers.
const (
	confined byte = '+' // with the seccomp listener, if there is one
	failed   byte = '-'
)

// order is what a launcher must set up and run.
type order struct {
	Program                    Program
	Writable, ReadOnly, Hidden []string
	Network, Mounts, Broker    bool
}

// During init this goroutine is locked to its thread. Only that thread is
// confined, and only that one lives on in the program.
func init() {
	if len(os.Args) == 1 && os.Args[0] == launcherName {
		syscall.CloseOnExec(linkDescriptor)
		link := os.NewFile(linkDescriptor, "link")
		fmt.Fprint(link, launch(link))
		syscall.Exit(1)
	}
}

// launch returns only if it fails.
func launch(link *os.File) error {
	var o order
	var rights []byte
	err := gob.NewDecoder(link).Decode(&o)
	if err == nil {
		rights, err = o.confine()
	}
	if err != nil {
		_, _ = link.Write([]byte{failed}) // a server that is gone needs no reason
		return fmt.Errorf("cannot set up the sandbox: %w", err)
	}
	if err := unix.Sendmsg(linkDescriptor, []byte{confined}, rights, nil, 0); err != nil {
		return err
	}
	return syscall.Exec(o.Program.Path, o.Program.Args, o.Program.Env)
}

// confine applies every layer, and returns the listener as a control message.
func (o order) confine() (rights []byte, err error) {
	if o.Mounts {
		if err := o.mount(); err != nil {
			return nil, fmt.Errorf("mounts: %w", err)
		}
	}
	// A directory entered before the mounts would be beneath them.
	if err := os.Chdir(o.Program.Dir); err != nil {
		return nil, err
	}
	if err := dropPrivileges(); err != nil {
		return nil, fmt.Errorf("capabilities: %w", err)
	}
	if err := o.applyLandlock(); err != nil {
		return nil, fmt.Errorf("landlock: %w", err)
	}
	listener, err := o.applyFilter()
	if err != nil {
		return nil, fmt.Errorf("seccomp: %w", err)
	}
	if o.Broker {
		rights = unix.UnixRights(listener)
	}
	return rights, nil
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
