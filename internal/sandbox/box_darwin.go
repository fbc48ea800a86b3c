package sandbox

import (
	"os"
	"slices"
	"syscall"
)

// candidates are the sets of layers to test, best first.
var candidates = [][]string{{layerSeatbelt}}

func executable() (string, error) { return os.Executable() }

// Chat holds nothing on macOS, where each command has a sandbox of its own.
type Chat struct{}

// Plan is empty on macOS, where any command fits any room.
type Plan struct{}

// Plan makes the folders that the profile needs.
func (p *Profile) Plan() (*Plan, error) { return &Plan{}, p.makeFolders() }

// Room confines nothing on macOS; the program from Prepare does.
type Room struct{}

// Open returns a room.
func (*Chat) Open(*Plan) (*Room, error) { return &Room{}, nil }

// Fits is always true.
func (*Room) Fits(*Plan) bool { return true }

// Occupied is always false, since a new room is as good as this one.
func (*Room) Occupied() bool { return false }

// Spawn starts a child of this process, in a session of its own and with the given descriptors.
func (*Room) Spawn(program Program, files []int) (pid int, err error) {
	attributes := &syscall.ProcAttr{Dir: program.Dir, Env: program.Env, Sys: &syscall.SysProcAttr{Setsid: true}}
	for _, fd := range files {
		attributes.Files = append(attributes.Files, uintptr(fd))
	}
	return syscall.ForkExec(program.Path, program.Args, attributes)
}

func (r *Room) runAlone(p *Profile, program Program, files []int) (box *Box, pid int, err error) {
	box, program = r.Prepare(p, Command{Program: program})
	pid, err = r.Spawn(program, files)
	return box, pid, err
}

// Close has nothing to free.
func (*Room) Close() {}

// Box is the sandbox of one command.
type Box struct {
	Profile   *Profile
	Variables []string // that it set for the command, as "NAME=value"
	*recorder
}

// Prepare returns a box for the command, and what to start. If sandbox-exec
// fails, it prints why and exits without running the program.
func (*Room) Prepare(p *Profile, c Command) (*Box, Program) {
	args := slices.Concat([]string{"sandbox-exec"}, p.seatbeltArgs(c.Terminals), []string{c.Path}, c.Args[1:])
	b := &Box{p, p.variables(c.Env), newRecorder(p)}
	return b, Program{Path: "/usr/bin/sandbox-exec", Args: args, Env: withVariables(c.Env, b.Variables), Dir: c.Dir}
}

// Close has nothing to free.
func (*Box) Close() {}

func (*Profile) confinesSignals() bool { return true }

func openPastBroker(path string, flag int) (*os.File, error) { return os.OpenFile(path, flag, 0) }

func (*Profile) refusesMoves() bool { return false }
