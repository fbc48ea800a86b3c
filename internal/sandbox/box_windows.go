package sandbox

import (
	"errors"
	"os"
)

var errNone = errors.New("there is none on Windows")

// candidates has one set of layers, whose self-test says why it fails.
var candidates = [][]string{nil}

func selfTest([]string) error { return errNone }

// Box is the sandbox of one command. There is never one on Windows.
type Box struct {
	Profile   *Profile
	Variables []string // that it set for the command, as "NAME=value"
	*recorder
}

// Close has nothing to free.
func (*Box) Close() {}

func makeOwnFolder(string) error { return errNone }

func openRegular(path string) (*os.File, error) { return os.Open(path) }

func (*Profile) refusesMoves() bool { return false }

func (*Profile) confinesSignals() bool { return false }
