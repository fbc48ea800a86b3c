//go:build unix

package pty

import (
	"errors"
	"fmt"
	"os"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Launcher starts commands without waiting for a supervisor to come up, or for a
// sandbox that their chat has had before. It is safe for concurrent use.
type Launcher struct {
	spares
	sandboxes sandboxes
}

// NewLauncher returns a launcher that has no spare yet.
func NewLauncher() *Launcher { return &Launcher{spares: spares{quickLimit: quickLimit}} }

// Close ends the spares, the sandboxes and their daemons, and returns when they
// are gone. Terminals are not affected, and Start still works. It is safe to repeat.
func (l *Launcher) Close() {
	l.close()
	l.sandboxes.close()
}

// CloseChat forgets a chat's sandboxes at once. The returned function must be
// called; it ends them and their daemons, and returns when they are gone.
func (l *Launcher) CloseChat(id string) (end func()) { return l.sandboxes.forget(id) }

// Daemons returns what the chat's sandboxed commands have left running beyond their terminals, the oldest first.
func (l *Launcher) Daemons(chat string) []Daemon { return l.sandboxes.daemons(chat) }

// launch is a command whose shell is executing.
type launch struct {
	process *supervisor.Process
	shell   int
	spares  *spares // where its supervisor may go back to
	box     *sandbox.Box
	chat    *chat // nil without a sandbox
}

// launch runs an order as the command says. The terminals are the paths of those among the files.
func (l *Launcher) launch(c Command, order supervisor.Order, files []*os.File, terminals []string) (launch, error) {
	if c.Sandbox == nil {
		return l.run(order.Path, func(p *supervisor.Process) (launch, error) {
			shell, err := p.Run(order, files...)
			return launch{shell: shell}, err
		})
	}
	plan, err := c.Sandbox.Plan()
	if err != nil {
		return launch{}, fmt.Errorf("cannot set up the sandbox: %w", err)
	}
	chat := l.sandboxes.join(c.Chat)
	for attempt := 1; ; attempt++ {
		room, err := chat.enter(plan, l.quickLimit)
		if err != nil {
			chat.leave()
			return launch{}, fmt.Errorf("cannot set up the sandbox: %w", err)
		}
		started, err := room.run(order.Path, func(p *supervisor.Process) (launch, error) {
			return room.confine(c.Sandbox, p, order, files, terminals)
		})
		unusable := errors.Is(err, supervisor.ErrUnusable) // its keeper was killed, or it was closed meanwhile
		if unusable || chat.isClosed() {
			room.end()
		}
		if err == nil {
			return started, nil
		}
		if !unusable || attempt > 1 {
			chat.leave()
			return launch{}, err
		}
	}
}

// run tries the spare, and a new supervisor if there is none or it has died.
func (s *spares) run(shell string, try func(*supervisor.Process) (launch, error)) (started launch, err error) {
	defer s.scheduleRefill()
	process := s.take()
	if process != nil {
		started, err = try(process)
	}
	if process == nil || errors.Is(err, supervisor.ErrUnusable) {
		if process, err = supervisor.Spawn(s.sandboxed); err == nil {
			started, err = try(process)
		}
	}
	if err != nil && !errors.Is(err, supervisor.ErrUnusable) {
		err = fmt.Errorf("cannot run the shell %s: %w", shell, err)
	}
	started.process, started.spares = process, s
	return started, err
}
