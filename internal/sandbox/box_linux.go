package sandbox

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Box is what one command has of the sandbox for itself.
type Box struct {
	Profile   *Profile
	Variables []string // that it set for the command, as "NAME=value"
	*recorder

	room      *Room
	parent    int
	terminals []string
	args      []string
	premade   *premade
}

// Prepare returns a box for a command whose profile's plan the room fits, and what its parent must start.
func (r *Room) Prepare(p *Profile, c Command) (*Box, Program) {
	b := &Box{Profile: p, Variables: p.variables(c.Env), recorder: newRecorder(p), room: r, parent: c.Parent, terminals: c.Terminals, args: c.Args, premade: &premade{}}
	if found, ok := r.listeners.Load(c.Parent); ok { // else there is no broker, or the parent is gone
		l := found.(*listener)
		b.premade = newPremade(p)
		l.broker.Store(&broker{Box: b, listener: l, layout: &r.plan.layout})
	}
	r.chat.add(b)
	c.Env = withVariables(c.Env, b.Variables)
	return b, c.Program
}

// Close says that the command's parent is about to leave, or to serve another. Report still works.
func (b *Box) Close() {
	b.room.chat.remove(b)
	b.premade.reveal(func(string) bool { return true })
}

func socketPair() (ours, theirs *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(fds[0]), "link"), os.NewFile(uintptr(fds[1]), "link"), nil
}

// receive reads one byte, and returns the descriptors that come with it.
func receive(link *os.File) (files []int, err error) {
	const maxFiles = 8
	control := make([]byte, unix.CmsgSpace(4*maxFiles))
	_, size, _, _, err := unix.Recvmsg(int(link.Fd()), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return nil, err
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size]) // the kernel wrote them
	if len(messages) == 0 {
		return nil, io.EOF
	}
	return unix.ParseUnixRights(&messages[0])
}

func (p *Profile) confinesSignals() bool {
	return p.has(layerSeccomp) || p.has(layerLandlock) && landlockABI() >= abiScopes
}

// openPastBroker opens a file through a descriptor's link in /proc, where the broker follows none but the last.
func openPastBroker(path string, flag int) (*os.File, error) {
	return os.OpenFile("/proc/self/cwd/"+path, flag, 0)
}

// refusesMoves reports whether links and renames across folders fail.
func (p *Profile) refusesMoves() bool {
	return p.has(layerLandlock) && !p.has(layerSeccomp) && landlockABI() < abiRefer
}
