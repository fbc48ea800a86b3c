package pty

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/probe"
	"github.com/chipd/chipd/pty/internal/proc"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// maxArgument is a little under the 128 KiB that Linux allows one argument.
const maxArgument = 127 << 10

// Command says what to run. None of its strings may hold a NUL.
type Command struct {
	Shell      string // the path of a POSIX shell
	Script     string // run as with -c
	Dir        string
	Env        []string
	Cols, Rows int
	Grace      time.Duration // between SIGTERM and SIGKILL
}

// Start runs the command and returns once its shell is executing. Output goes
// to the sink from then on. After an error nothing is left running.
func Start(c Command, sink Sink) (*Terminal, error) {
	if err := checkDir(c.Dir); err != nil {
		return nil, fmt.Errorf("cannot enter the directory %s: %w", c.Dir, err)
	}
	master, slave, err := open(c.Cols, c.Rows)
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	defer slave.Close()
	t := &Terminal{
		master: master,
		grace:  c.Grace,
		exited: make(chan struct{}),
		gone:   make(chan struct{}),
		reaped: make(chan struct{}, 1),
		reader: reader{parcels: make(chan parcel, batchesAhead)},
	}
	if t.supervisor, t.link, err = startSupervisor(slave); err != nil {
		master.Close()
		return nil, fmt.Errorf("cannot start a supervisor: %w", err)
	}
	if t.shell, err = t.launch(c); err != nil {
		t.dismissSupervisor()
		master.Close()
		return nil, fmt.Errorf("cannot run the shell %s: %w", c.Shell, err)
	}
	t.probe = probe.New(t.supervisor.Pid, slave.Name())
	t.workers.Go(t.follow)
	t.workers.Go(t.read)
	t.workers.Go(func() { t.feed(sink) })
	return t, nil
}

// checkDir is needed because a failed exec does not say whether the directory
// or the shell was missing.
func checkDir(dir string) error {
	return unix.Access(dir+"/.", unix.X_OK)
}

// open returns a terminal whose master is non-blocking, so that a waiting read
// pins no thread and Close interrupts it.
func open(cols, rows int) (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		slave.Close()
		return nil, nil, err
	}
	err = errors.Join(
		unix.SetNonblock(fd, true),
		pty.Setsize(slave, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}),
		setModes(int(slave.Fd())),
	)
	master = os.NewFile(uintptr(fd), blocking.Name())
	if err != nil {
		master.Close()
		slave.Close()
		return nil, nil, err
	}
	return master, slave, nil
}

// setModes turns off Ctrl-Z and Ctrl-S: no job control could undo the first,
// and the second would freeze a task behind a spinning chip.
func setModes(fd int) error {
	modes, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	disableSuspend(modes)
	modes.Iflag = modes.Iflag&^unix.IXON | unix.IUTF8
	return unix.IoctlSetTermios(fd, setTermios, modes)
}

func startSupervisor(slave *os.File) (*os.Process, *os.File, error) {
	executable, err := supervisor.Executable()
	if err != nil {
		return nil, nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	defer theirs.Close()
	process, err := os.StartProcess(executable, []string{supervisor.Name}, &os.ProcAttr{
		Dir:   "/",
		Env:   []string{"GOMAXPROCS=1"},
		Files: []*os.File{slave, slave, slave, theirs},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: true},
	})
	if err != nil {
		ours.Close()
		return nil, nil, err
	}
	return process, ours, nil
}

func socketPair() (ours, theirs *os.File, err error) {
	// Another task's supervisor must not inherit these, or they would not close with the server.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	_ = unix.SetNonblock(fds[0], true) // a blocking socket would only cost a thread
	return os.NewFile(uintptr(fds[0]), "link"), os.NewFile(uintptr(fds[1]), "link"), nil
}

// launch has the supervisor run the shell, and returns its pid.
func (t *Terminal) launch(c Command) (int, error) {
	order := supervisor.Order{Path: c.Shell, Dir: c.Dir, Grace: c.Grace, Args: shellArgs(c), Env: c.Env}
	if err := order.Send(t.link); err != nil {
		return 0, err
	}
	event, err := t.firstEvent()
	if err != nil {
		// A command can kill its supervisor before that has reported it, and must still be ended.
		if family := proc.Family(t.supervisor.Pid); len(family) > 0 {
			return family[0].PID, nil
		}
		return 0, fmt.Errorf("the supervisor died: %w", err)
	}
	if event.Kind == supervisor.Failed {
		return 0, &fs.PathError{Op: "exec", Path: filepath.Base(c.Shell), Err: syscall.Errno(event.Value)}
	}
	return int(event.Value), nil
}

// firstEvent wakes a supervisor that its command has stopped before the report.
func (t *Terminal) firstEvent() (supervisor.Event, error) {
	const patience = 200 * time.Millisecond
	defer t.link.SetReadDeadline(time.Time{}) //nolint:errcheck // as below
	for {
		_ = t.link.SetReadDeadline(time.Now().Add(patience)) // without a deadline the read only waits
		event, err := supervisor.ReadEvent(t.link)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return event, err
		}
		_ = t.supervisor.Signal(syscall.SIGCONT)
	}
}

// shellArgs passes a script that is too long for one argument in several, for
// the shell to join. $0, $@ and standard input are the same either way.
func shellArgs(c Command) []string {
	name := filepath.Base(c.Shell)
	if len(c.Script) <= maxArgument {
		return []string{name, "-c", c.Script}
	}
	var pieces []string
	var joined strings.Builder
	for rest := c.Script; rest != ""; {
		n := min(len(rest), maxArgument)
		for n < len(rest) && n > maxArgument-utf8.UTFMax && !utf8.RuneStart(rest[n]) {
			n--
		}
		pieces, rest = append(pieces, rest[:n]), rest[n:]
		fmt.Fprintf(&joined, "${%d}", len(pieces))
	}
	return append([]string{name, "-c", `eval "set --; ` + joined.String() + `"`, name}, pieces...)
}
