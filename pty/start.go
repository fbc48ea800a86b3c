package pty

import (
	"io"
	"time"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/internal/shell"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Command says what to run. None of its strings may hold a NUL.
type Command struct {
	Shell      string // the path of a POSIX shell; on Windows also of PowerShell or cmd
	Script     string // run as with -c
	Dir        string
	Env        []string
	Umask      *int // nil for this process's own; Windows has none
	Cols, Rows int
	Grace      time.Duration // between SIGTERM and SIGKILL

	// Pipes runs it without a terminal: its input is empty, both its outputs go
	// to the sink as they were written, and Type fails.
	Pipes bool
	// Carry has the shell report what the script has changed in it; see Carried.
	// It may take a third descriptor, and so may IsSecret.
	Carry bool
	// Bindings are what earlier commands have left, and nil if there is no such chain. The
	// shell gets the functions and other definitions. What is exported must be in Env.
	Bindings shell.Bindings
	// IsSecret and Learn are set together. Once a POSIX shell on Unix may have set a variable with
	// such a name, Learn is given its variables as "NAME=value", before the sink gets later output.
	IsSecret func(name string) bool
	Learn    func(variables []string)
	// Sandbox, if not nil, confines it; Start fails if that cannot be done.
	Sandbox *sandbox.Profile
	// Chat names the sandboxed commands that can see and signal each other.
	Chat string
	// Exec, if not nil, stands in place of Script and of the fields from Carry on. Windows has none.
	Exec *Exec
}

// Exec runs a Command's Shell, which may be any program, with these very arguments. Its input
// is empty and its output is a pipe. Its errors go there too with Pipes, and else to a controlling
// terminal, which is where a shell looks for one. The sink gets both as that terminal would show them.
type Exec struct {
	Args []string // the first is the program's name
	// Copy gets the pipe's bytes as they were written, one call at a time. Terminal.Close closes it.
	Copy io.WriteCloser
}

// newTerminal leaves the shell, the probe and the goroutines to its caller.
func newTerminal(c Command, device device, process *supervisor.Process, spares *spares) *Terminal {
	return &Terminal{
		device:   device,
		session:  process.PID,
		grace:    c.Grace,
		handle:   handle{process: process, spares: spares, since: time.Now()},
		keyboard: keyboard{device: device},
		exited:   make(chan struct{}),
		gone:     make(chan struct{}),
		reaped:   make(chan struct{}, 1),
	}
}
