// Package supervisor is the small process that stands between the server and
// one command. It leads the terminal's session, takes in the command's
// orphans, reports what happens over a socket, and ends them all when that
// socket closes.
//
// Any program that imports this package becomes the supervisor when it is
// started under Name. That happens in init, for every command, and it comes
// before the init of heavier packages only while neither this package nor proc
// depends on unicode, as strings, bytes and fmt do.
package supervisor

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"time"
)

// Name is the first argument that makes the program a supervisor. The socket
// is its descriptor 3, and the terminal its standard streams.
const Name = "chipd-supervisor"

// Order tells the supervisor what to run. It travels over the socket, so that
// the command's environment has no effect on the supervisor. No string in it
// may hold a NUL.
type Order struct {
	Path  string
	Dir   string
	Grace time.Duration
	Args  []string
	Env   []string
}

// Kind says what an Event reports.
type Kind byte

// The events: Started or Failed comes first, and Empty last.
const (
	Started     Kind = iota + 1 // the value is the shell's pid
	Failed                      // the value is an errno
	Exited                      // the shell ended and others remain; the value is its wait status
	ExitedAlone                 // likewise, but nothing remains
	Reaped                      // some other process ended
	Empty                       // no process remains
)

// Event is one report of the supervisor.
type Event struct {
	Kind  Kind
	Value uint32
}

// The server sends these in frames like those of events.
const (
	order   Kind = iota + 100 // the value is the length of what follows
	release                   // leave without ending anything
)

func (e Event) frame() []byte {
	return []byte{byte(e.Kind), byte(e.Value), byte(e.Value >> 8), byte(e.Value >> 16), byte(e.Value >> 24)}
}

// ReadEvent blocks until the next event, and fails once the other side is gone.
func ReadEvent(link io.Reader) (Event, error) {
	var b [5]byte
	_, err := io.ReadFull(link, b[:])
	return Event{Kind(b[0]), uint32(b[1]) | uint32(b[2])<<8 | uint32(b[3])<<16 | uint32(b[4])<<24}, err
}

// Release tells the supervisor to leave, and to let what still runs live on.
func Release(link io.Writer) error {
	_, err := link.Write(Event{Kind: release}.frame())
	return err
}

// Send gives the order to a supervisor that has just started.
func (o Order) Send(link io.Writer) error {
	var body []byte
	for _, field := range slices.Concat([]string{o.Path, o.Dir, o.Grace.String(), strconv.Itoa(len(o.Args))}, o.Args, o.Env) {
		body = append(append(body, field...), 0)
	}
	_, err := link.Write(append(Event{order, uint32(len(body))}.frame(), body...))
	return err
}

func readOrder(link io.Reader) (Order, error) {
	header, err := ReadEvent(link)
	if err != nil {
		return Order{}, err
	}
	body := make([]byte, header.Value)
	if _, err := io.ReadFull(link, body); err != nil {
		return Order{}, err
	}
	var fields []string
	for len(body) > 0 {
		end := slices.Index(body, 0)
		fields, body = append(fields, string(body[:end])), body[end+1:]
	}
	grace, graceErr := time.ParseDuration(fields[2])
	args, argsErr := strconv.Atoi(fields[3])
	rest := fields[4:]
	return Order{Path: fields[0], Dir: fields[1], Grace: grace, Args: rest[:args], Env: rest[args:]}, errors.Join(graceErr, argsErr)
}
