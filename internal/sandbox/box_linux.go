package sandbox

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// candidates are the sets of layers to test, best first.
var candidates = [][]string{
	{layerLandlock, layerSeccomp, layerMounts},
	{layerLandlock, layerSeccomp},
	{layerLandlock, layerMounts},
	{layerLandlock},
}

// executable names the running program, even after an upgrade replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// Box is the sandbox of one command. Start its Launch, then call Confirm, or
// Abandon if it did not start.
type Box struct {
	Launch  Launch
	Profile *Profile
	*recorder

	order order
	link  *os.File
}

// Prepare makes the folders that the profile needs, and a box for the program.
func (p *Profile) Prepare(program Program) (*Box, error) {
	if err := p.makeFolders(); err != nil {
		return nil, err
	}
	self, err := executable()
	if err != nil {
		return nil, err
	}
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	program.Env = p.withTemp(program.Env)
	b := &Box{
		// The launcher is not confined yet, so nothing of the command's environment may reach it.
		Launch:   Launch{Program: Program{Path: self, Args: []string{launcherName}, Env: []string{"GOMAXPROCS=1"}, Dir: "/"}},
		recorder: newRecorder(p),
		Profile:  p,
		link:     os.NewFile(uintptr(fds[0]), "link"),
		order: order{
			Program: program, Writable: p.writable, ReadOnly: p.protected(), Hidden: p.hidden,
			Network: p.network, Mounts: p.has(layerMounts), Broker: p.has(layerSeccomp),
		},
	}
	b.Launch.Link = os.NewFile(uintptr(fds[1]), "link")
	if b.order.Mounts {
		b.Launch.Sys = namespaces()
	}
	return b, nil
}

// namespaces gives a process a mount namespace and the right to change it. For
// most users that takes a user namespace, in which they keep their ids.
func namespaces() *syscall.SysProcAttr {
	if sets, err := capabilities(); err == nil && os.Geteuid() == 0 && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0 {
		return &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS}
	}
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWNS | unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
	}
}

// Confirm blocks until the started process has confined itself and executes
// the program. After an error it exits, and the program has not run. Nobody else
// may still hold Launch.Link open.
//
// A goroutine then serves the command's processes until the last has ended,
// daemons included.
func (b *Box) Confirm() error {
	defer b.link.Close()
	b.Launch.Link.Close()
	if err := gob.NewEncoder(b.link).Encode(b.order); err != nil {
		return fmt.Errorf("the sandbox's launcher is gone: %w", err)
	}
	b.order.Program = Program{} // an environment can be large
	first, listener, err := receive(b.link)
	if err != nil {
		return fmt.Errorf("the sandbox's launcher is gone: %w", err)
	}
	if listener != nil {
		go (&broker{listener: listener, profile: b.Profile, protected: b.order.ReadOnly, recorder: b.recorder}).serve()
	}
	complaint, _ := io.ReadAll(b.link) // it ends when the launcher executes or exits
	if first != confined || len(complaint) > 0 {
		return errors.New(cmp.Or(string(complaint), "the sandbox's launcher is gone"))
	}
	return nil
}

// Abandon frees a box whose process did not start.
func (b *Box) Abandon() {
	b.link.Close()
	b.Launch.Link.Close()
}

// receive reads one byte, and the descriptor that comes with it, if any.
func receive(link *os.File) (first byte, file *os.File, err error) {
	data, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	_, size, flags, _, err := unix.Recvmsg(int(link.Fd()), data, control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return 0, nil, err
	}
	if flags&unix.MSG_CTRUNC != 0 {
		return 0, nil, unix.EMFILE
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return data[0], nil, err
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, nil, err
	}
	return data[0], os.NewFile(uintptr(fds[0]), "listener"), nil
}
