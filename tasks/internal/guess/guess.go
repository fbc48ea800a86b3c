// Package guess tells what a working command is doing: whether it asks a question,
// is a server that is ready, or watches files. It goes by what the system shows of
// the processes, and refines that by their text. docs/prompts.md has the rules.
//
// It knows nothing of tasks, has no goroutine, and leaves it to its caller when to look.
package guess

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

// State is what a command is taken to be doing.
type State struct {
	Prompt   *Prompt // nil unless it waits for input; one question is one pointer
	Unsure   bool    // the system cannot tell that prompt from silent work
	Watching bool    // it watches files, and is between two runs
	Ready    bool
	URL      string // the local address that it printed, once ready
}

// Prompt is a question that a command waits on.
type Prompt struct {
	ID     string
	Text   string
	Secret bool
}

// Command is how a Guesser sees its command.
type Command struct {
	System
	ID           string         // begins the id of each prompt
	ReadyPattern *regexp.Regexp // if set, nothing is ready before a line matches

	Text      func() linelog.View
	Question  func() Question
	Addresses func() Addresses
	Ending    func() bool // a long search is to be given up
}

// System shows the command's processes. pty.Terminal documents the methods.
type System interface {
	Observe() pty.Activity
	Ports() []int
	WatchesFiles() bool
}

// Screen is the command's terminal at one instant.
type Screen struct {
	Events       int  // counts output and input
	Answered     bool // the last of them was input that ended a line
	FullScreen   bool
	CursorHidden bool
	CursorLine   string
}

// unfinished reports whether the cursor is on a line with text, or a full-screen program shows.
func (s Screen) unfinished() bool { return s.CursorLine != "" || s.FullScreen }

// A Guesser follows one command. It is not safe for concurrent use.
type Guesser struct {
	State // as of the last call; a caller may set Ready before the first
	readiness

	command    Command
	quietSince time.Time
	prompts    int // how many have been opened

	// These two remember their answers until the next output or input.
	lastLine func() string
	question func() Question

	stirredSince time.Time // every look since has found that a process ran
	watchKind    watchKind // as when it last began watching
}

// New returns a Guesser whose first look must be LookAtBusy.
func New(command Command) *Guesser { return &Guesser{command: command} }

// Stirred ends the prompt or the watching, since there has been output or input.
func (g *Guesser) Stirred() { g.Prompt, g.Unsure, g.Watching = nil, false, false }

// LookAtBusy follows output or input. Such a command waits for nothing, so its processes
// are looked at only for their ports, or if observe is set. It returns what it saw of them.
func (g *Guesser) LookAtBusy(screen Screen, observe bool) (seen pty.Activity) {
	g.Stirred()
	g.quietSince = time.Now()
	g.lastLine = sync.OnceValue(func() string { return strings.Join(g.command.Text().Last(1), "") })
	g.question = sync.OnceValue(g.command.Question)
	if screen.Events > 0 || observe {
		g.readText()
	}
	if observe || g.wantsPortsWhileBusy() {
		seen = g.command.Observe()
		g.readPorts(seen, false)
	}
	return seen
}

// LookAtQuiet judges a command that has had no output or input since the last
// look. It settles readiness first, since a server is judged differently.
func (g *Guesser) LookAtQuiet(screen Screen) pty.Activity {
	seen := g.command.Observe()
	g.readPorts(seen, seen.Reading && g.Prompt == nil && g.portsAt.Before(g.quietSince))
	g.judgePrompt(seen, screen)
	g.judgeWatching(seen, screen)
	return seen
}

// Undecided reports whether the next look should come soon, since ports may have changed.
func (g *Guesser) Undecided() bool { return g.portsDue }
