//go:build unix

package tasks

import (
	"errors"
	"sync"
	"syscall"
	"time"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/pty"
)

// Start is Create and Launch in one.
func (m *Manager) Start(spec Spec) (*Reading, error) {
	m.tryAdopt(spec.ChatID)
	reading, err := m.Create(spec)
	if err != nil {
		return nil, err
	}
	return reading, reading.Task().Launch(spec.Shell, spec.Env)
}

// fakeLauncher starts the fake terminals that a test has set up, by their script.
type fakeLauncher struct {
	mu        sync.Mutex
	terminals map[string]*fakeTerminal
}

func (l *fakeLauncher) expect(script string) *fakeTerminal {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.terminals == nil {
		l.terminals = map[string]*fakeTerminal{}
	}
	l.terminals[script] = &fakeTerminal{exited: make(chan struct{}), gone: make(chan struct{})}
	return l.terminals[script]
}

func (l *fakeLauncher) Start(command pty.Command, sink pty.Sink) (terminal, error) {
	l.mu.Lock()
	f := l.terminals[command.Script]
	l.mu.Unlock()
	time.Sleep(f.launchTime)
	if f.unlaunchable {
		return nil, errors.New("no terminal is free")
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sink, f.grace, f.started = sink, command.Grace, true
	return f, nil
}

func (*fakeLauncher) CloseChat(string) func()     { return func() {} }
func (*fakeLauncher) Daemons(string) []pty.Daemon { return nil }
func (*fakeLauncher) Close()                      {}

// fakeTerminal has no processes, and takes time only on the clock of its test.
type fakeTerminal struct {
	// These are set before the launch.
	launchTime   time.Duration
	unlaunchable bool
	stubborn     bool // only SIGKILL ends it

	exited, gone chan struct{}

	mu      sync.Mutex
	sink    pty.Sink
	grace   time.Duration
	started bool
	exit    *pty.Exit
	empty   bool
	closes  int
	ports   []int
}

func (f *fakeTerminal) print(text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sink != nil && !f.empty {
		f.sink([]byte(text))
	}
}

func (f *fakeTerminal) listen(port int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ports = append(f.ports, port)
}

// end lets the shell exit, unless it has, and ends all else unless it is to be left over.
func (f *fakeTerminal) end(exit pty.Exit, leftover bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.started {
		return
	}
	if !leftover && !f.empty {
		f.empty = true
		close(f.gone)
	}
	if f.exit == nil {
		exit.At = time.Now()
		f.exit = &exit
		close(f.exited)
	}
}

func (f *fakeTerminal) hasProcesses() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.started && !f.empty
}

// tidy reports whether nothing is left of it.
func (f *fakeTerminal) tidy() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.started || f.empty && f.closes == 1
}

func (f *fakeTerminal) Exit() *pty.Exit {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.exit
}

func (f *fakeTerminal) Occupied() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !f.empty
}

func (f *fakeTerminal) Signal(signal syscall.Signal) {
	if !f.stubborn || signal == syscall.SIGKILL {
		f.end(pty.Exit{Code: 128 + int(signal), Signal: signal.String()}, false)
	}
}

func (f *fakeTerminal) Stop() []int {
	f.Signal(syscall.SIGTERM)
	select {
	case <-f.gone:
	case <-time.After(f.grace):
		f.Signal(syscall.SIGKILL)
	}
	return nil
}

func (f *fakeTerminal) Redirect(next pty.Sink) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sink = next
}

func (f *fakeTerminal) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sink = nil
	f.closes++
}

func (f *fakeTerminal) Ports() []int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ports
}

func (f *fakeTerminal) Observe() pty.Activity {
	return pty.Activity{Stirred: true, Vacant: !f.Occupied()}
}
func (f *fakeTerminal) Exited() <-chan struct{} { return f.exited }
func (f *fakeTerminal) Gone() <-chan struct{}   { return f.gone }

func (*fakeTerminal) PID() int                      { return 4711 }
func (*fakeTerminal) Lost() bool                    { return false }
func (*fakeTerminal) Type(string, bool) error       { return nil }
func (*fakeTerminal) HidesInput() bool              { return false }
func (*fakeTerminal) Resize(int, int)               {}
func (*fakeTerminal) Reaped() <-chan struct{}       { return nil }
func (*fakeTerminal) WatchesFiles() bool            { return false }
func (*fakeTerminal) SandboxReport() sandbox.Report { return sandbox.Report{} }
func (*fakeTerminal) Carried() (pty.Changes, bool)  { return pty.Changes{}, false }
