package supervisor

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/internal/winpipe"
	"github.com/chipd/chipd/pty/internal/proc"
)

// dismissLimitMs is how long a supervisor is given to leave by itself.
const dismissLimitMs = 2000

// Process is the server's handle on a supervisor, which serves one command.
// Whoever has it must call Dismiss, or Run with an error.
type Process struct {
	PID int
	Job proc.Job // holds the command's processes, and not the supervisor

	handle    windows.Handle
	link      winpipe.End
	inputMode atomic.Uint32

	sending  sync.Mutex
	requests *gob.Encoder
}

// Spawn starts a supervisor on the pseudoconsole. The command will write to
// output, or to the console if that is zero.
func Spawn(console, output windows.Handle) (*Process, error) {
	job, err := proc.NewJob()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	p := &Process{Job: job}
	if err := p.spawn(console, output); err != nil {
		job.Release()
		return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	p.inputMode.Store(windows.ENABLE_LINE_INPUT | windows.ENABLE_ECHO_INPUT)
	return p, nil
}

func (p *Process) spawn(console, output windows.Handle) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	ours, theirs, err := winpipe.Pair(windows.FILE_FLAG_OVERLAPPED)
	if err != nil {
		return err
	}
	defer windows.Close(theirs)
	handles := []windows.Handle{theirs, windows.Handle(p.Job)}
	if output != 0 {
		handles = append(handles, output)
	}
	args := []string{name, version}
	for _, handle := range handles {
		args = append(args, strconv.Itoa(int(handle)))
	}
	created, err := creation{
		path: program, commandLine: windows.ComposeCommandLine(args), dir: system,
		env: []string{"GOMAXPROCS=1", "SystemRoot=" + os.Getenv("SystemRoot")}, inherited: handles, console: console,
	}.create()
	if err != nil {
		ours.Close()
		return err
	}
	windows.Close(created.Thread)
	p.PID, p.handle, p.link, p.requests = int(created.ProcessId), created.Process, ours, gob.NewEncoder(ours)
	return nil
}

// Run has the supervisor carry out the order, and returns the shell's pid once
// that is executing. After an error the supervisor is gone. The error is
// ErrUnusable, or the errno of the shell's start.
func (p *Process) Run(order Order) (shell int, err error) {
	sent := p.send(request{Run: &order})
	event, err := p.Next()
	if err == nil && event.Kind == Started {
		return int(event.Value), nil
	}
	p.Job.Terminate(1)
	switch status := p.dismiss(); {
	case err == nil:
		return 0, syscall.Errno(event.Value)
	case status == statusOtherVersion:
		return 0, fmt.Errorf("%w: %w", ErrUnusable, errOtherVersion)
	default:
		return 0, fmt.Errorf("%w: %w", ErrUnusable, errors.Join(sent, err))
	}
}

// Next blocks until the next event, and fails once the supervisor is gone.
// Only one goroutine may call it.
func (p *Process) Next() (Event, error) {
	for {
		event, err := readEvent(p.link)
		if err != nil || event.Kind != InputMode {
			return event, err
		}
		p.inputMode.Store(event.Value)
	}
}

// InputMode returns the console's, as Next last heard of it. It never blocks.
func (p *Process) InputMode() uint32 { return p.inputMode.Load() }

// Interrupt has Ctrl-C raised in every process on the console.
func (p *Process) Interrupt() {
	_ = p.send(request{Interrupt: true}) // a supervisor that is gone shows in Next
}

// Dismiss tells the supervisor to leave, and lets what still runs live on. It
// blocks until the supervisor is gone. Call it once.
func (p *Process) Dismiss() { p.dismiss() }

func (p *Process) dismiss() (status uint32) {
	p.Job.Release()
	p.link.Close()
	if event, _ := windows.WaitForSingleObject(p.handle, dismissLimitMs); event != windows.WAIT_OBJECT_0 {
		_ = windows.TerminateProcess(p.handle, 1) // fails if it has left after all
	}
	_ = windows.GetExitCodeProcess(p.handle, &status) // the handle is ours
	windows.Close(p.handle)
	return status
}

func (p *Process) send(r request) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	return p.requests.Encode(r)
}
