package sandbox

import (
	"os"
	"slices"
)

// candidates are the sets of layers to test, best first.
var candidates = [][]string{{layerSeatbelt}}

func executable() (string, error) { return os.Executable() }

// Box is the sandbox of one command. Start its Launch, then call Confirm, or
// Abandon if it did not start.
type Box struct {
	Launch  Launch
	Profile *Profile
	*recorder
}

// Prepare makes the folders that the profile needs, and a box for the program.
func (p *Profile) Prepare(program Program) (*Box, error) {
	if err := p.makeFolders(); err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"sandbox-exec"}, p.seatbeltArgs(), []string{program.Path}, program.Args[1:])
	launch := Launch{Program: Program{Path: "/usr/bin/sandbox-exec", Args: args, Env: p.withTemp(program.Env), Dir: program.Dir}}
	return &Box{launch, p, newRecorder(p)}, nil
}

// Confirm has nothing to wait for: if sandbox-exec fails, it prints why and
// exits without running the program.
func (b *Box) Confirm() error { return nil }

// Abandon has nothing to free.
func (b *Box) Abandon() {}
