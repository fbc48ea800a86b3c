//go:build unix

package supervisor

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
)

// Process is the server's handle on a supervisor. It holds one descriptor and
// no thread. Whoever has it must call Dismiss, or Run with an error.
type Process struct {
	PID           int  // also the id of the command's session
	AdoptsOrphans bool // set by Run

	link *socket

	sending  sync.Mutex
	requests *gob.Encoder
}

// Starter starts a program in a sandbox as a child of this process, in a session
// of its own and with the given descriptors.
type Starter func(path string, args, env []string, files []int) (pid int, err error)

// Spawn starts a supervisor, in a sandbox unless that is nil, and does not wait for it to come up.
func Spawn(sandboxed Starter) (*Process, error) {
	p, err := spawn(sandboxed)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return p, nil
}

func spawn(start Starter) (*Process, error) {
	program, err := executable()
	if err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer syscall.Close(theirs)
	env := []string{"GOMAXPROCS=1", proc.PortableVariable + "=" + os.Getenv(proc.PortableVariable)}
	if start == nil {
		start = startPlainly
	} else {
		env = append(env, sandboxedVariable+"=1")
	}
	pid, err := start(program, []string{name, version}, env, []int{int(null.Fd()), int(null.Fd()), int(null.Fd()), theirs})
	if err != nil {
		ours.Close()
		return nil, err
	}
	p := &Process{PID: pid, link: ours, requests: gob.NewEncoder(ours)}
	_ = p.send(request{}) // gob's first message costs both ends the most; a failure shows in Run
	return p, nil
}

// startPlainly makes no os.Process, which would hold a second descriptor.
func startPlainly(path string, args, env []string, files []int) (pid int, err error) {
	attributes := &syscall.ProcAttr{Dir: "/", Env: env, Sys: &syscall.SysProcAttr{Setsid: true}}
	for _, fd := range files {
		attributes.Files = append(attributes.Files, uintptr(fd))
	}
	return syscall.ForkExec(path, args, attributes)
}

// Run has the supervisor carry out the order, and returns the shell's pid once
// that is executing. The first file is the command's output; the supervisor
// keeps all of them open until its last event. After an error the supervisor
// is gone. The error is ErrUnusable, or the errno of the shell's start.
func (p *Process) Run(order Order, files ...*os.File) (shell int, err error) {
	p.Wake()
	if err := p.offer(order, files); err != nil {
		if status := p.dismiss(); status.Exited() && status.ExitStatus() == statusOtherVersion {
			err = errOtherVersion
		}
		return 0, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	shell, err = p.awaitShell()
	if err != nil {
		p.Dismiss()
	}
	return shell, err
}

// offer returns once the supervisor has accepted the order.
func (p *Process) offer(order Order, files []*os.File) error {
	for _, file := range files {
		p.link.outgoing = append(p.link.outgoing, int(file.Fd()))
	}
	if err := p.send(request{Run: &order}); err != nil {
		return err
	}
	accepted, err := p.nextAwake()
	p.AdoptsOrphans = accepted.Value == 1
	return err
}

func (p *Process) awaitShell() (int, error) {
	event, err := p.nextAwake()
	if err != nil {
		// A command can kill its supervisor before that has reported it, and must still be ended.
		if family := proc.Family(p.PID); len(family) > 0 {
			return family[0].PID, nil
		}
		return 0, fmt.Errorf("the supervisor died: %w", err)
	}
	if event.Kind == Failed {
		return 0, syscall.Errno(event.Value)
	}
	return int(event.Value), nil
}

// nextAwake is Next for a supervisor that its command may have stopped.
func (p *Process) nextAwake() (Event, error) {
	const patience = 200 * time.Millisecond
	defer p.link.SetReadDeadline(time.Time{}) //nolint:errcheck // as below
	for {
		_ = p.link.SetReadDeadline(time.Now().Add(patience)) // fails only if the read does too
		event, err := p.Next()
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return event, err
		}
		p.Wake()
	}
}

// Next blocks until the next event, and fails once the supervisor is gone.
// Only one goroutine may call it.
func (p *Process) Next() (Event, error) { return readEvent(p.link.File) }

// Wake continues a supervisor that was stopped. It must not follow Dismiss.
func (p *Process) Wake() { _ = syscall.Kill(p.PID, syscall.SIGCONT) }

// Foreground asks the supervisor to give a process group the terminal, and to continue it.
func (p *Process) Foreground(group int) {
	_ = p.send(request{Foreground: group}) // a supervisor that is gone shows in Next
}

// Abandon closes the link, on which the supervisor ends all that it has.
func (p *Process) Abandon() { p.link.Close() }

// Dismiss tells the supervisor to leave, and to let what still runs live on. It
// blocks until the supervisor is gone. Call it once.
func (p *Process) Dismiss() { p.dismiss() }

func (p *Process) dismiss() (status syscall.WaitStatus) {
	p.Wake()
	_ = p.send(request{Release: true}) // most have left already
	_ = p.link.closeWrite()
	for {
		if _, err := syscall.Wait4(p.PID, &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	p.link.Close()
	return status
}

func (p *Process) send(r request) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	return p.requests.Encode(r)
}
