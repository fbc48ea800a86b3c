// Package supervisor is the small process that stands between the server and a
// command. It leads the terminal's session, takes in the command's orphans,
// reports what happens over a link, and ends them all when that link closes.
//
// Any program that imports this package becomes the supervisor, in init, when
// Spawn starts it. Process is the server's side of the link.
package supervisor

import (
	"encoding/binary"
	"errors"
	"io"
	"time"
)

const (
	// name is the first argument of a supervisor.
	name = "chipd-supervisor"
	// version is the second. Raise it with every change to this file: on Windows,
	// a running server starts its supervisors from whatever has replaced its binary.
	version = "--link=5"
	// statusOtherVersion is the exit status of a supervisor that was asked for another version.
	statusOtherVersion = 3
)

// ErrUnusable says that a supervisor took no order, so nothing has run.
var ErrUnusable = errors.New("cannot start a supervisor")

var errOtherVersion = errors.New("the program was replaced by another version; restart it")

// Order tells the supervisor what to run. It travels over the link, so that the
// command's environment has no effect on the supervisor. No string in it may
// hold a NUL.
type Order struct {
	Path  string
	Dir   string
	Args  []string
	Env   []string
	Grace time.Duration
	Pipes bool // the output file is no terminal, and the input is empty

	Redirected bool // the terminal takes only its errors, the second file its output, and the input is empty

	SetUmask bool // a pointer would not do, since gob drops one to zero
	Umask    int

	CommandLine string // Windows takes this in place of Args
}

// request is a message from the server, in gob. At most one field is set.
type request struct {
	Run        *Order // comes with the output file, and any others to keep open
	Foreground int    // give this process group the terminal
	Release    bool   // leave without ending anything
	Interrupt  bool   // raise Ctrl-C on the console; Windows only
}

// Kind says what an Event reports.
type Kind uint8

// An order is answered by Accepted, then Started or Failed. The last event is
// ExitedAlone or Empty.
const (
	Accepted    Kind = iota + 1 // nothing has run yet; the value is 1 if orphans will be taken in
	Started                     // the value is the shell's pid
	Failed                      // the value is an errno
	Exited                      // the shell ended and others remain; the value is its wait status
	ExitedAlone                 // likewise, but nothing remains
	Reaped                      // some other process ended
	Empty                       // no process remains
	InputMode                   // the value is the console's new one; Windows only
)

// Event is one report of the supervisor.
type Event struct {
	Kind     Kind
	Value    uint32
	Reusable bool // with ExitedAlone: the supervisor may be offered another order
}

func writeEvent(link io.Writer, e Event) error { return binary.Write(link, binary.LittleEndian, e) }

func readEvent(link io.Reader) (Event, error) {
	var e Event
	err := binary.Read(link, binary.LittleEndian, &e)
	return e, err
}
