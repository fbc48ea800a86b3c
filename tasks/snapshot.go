package tasks

import (
	"time"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/internal/verbatim"
)

// Status says whether a task works or how it ended.
type Status string

// A task is Working, then exactly one of the others for good.
const (
	Working   Status = "working"
	Completed Status = "completed"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Phase says what a working task is doing.
type Phase string

// The phases of a working task.
const (
	Running            Phase = "running"
	Ready              Phase = "ready"
	WaitingForInput    Phase = "waitingForInput"
	WaitingForApproval Phase = "waitingForApproval"
	Stopping           Phase = "stopping"
)

// Reason says why a task ended.
type Reason string

// The reasons for which a task ends.
const (
	ReasonExited      Reason = "exited"
	ReasonSignaled    Reason = "signaled"
	ReasonCancelled   Reason = "cancelled"
	ReasonTimedOut    Reason = "timedOut"
	ReasonInterrupted Reason = "interrupted"
)

// Delivery says how a task's result reaches the model.
type Delivery string

// The ways of delivery.
const (
	Attach Delivery = "attach" // with the next prompt
	Wake   Delivery = "wake"   // likewise, and the editor is asked to start a turn
	Silent Delivery = "silent" // never attached
)

// Snapshot is a task at one instant. Its texts are masked, and nothing it
// points to ever changes.
type Snapshot struct {
	ID           string
	ChatID       string
	Command      string
	Dir          string
	Intent       string
	Delivery     Delivery
	Backgrounded bool // someone chose the background
	PID          int  // zero if it has had no process
	StartedAt    time.Time
	URL          string // the local address it printed, once ready

	Phase    Phase   // empty once finished
	Prompt   *Prompt // set while the phase is WaitingForInput, and perhaps while an answer awaits approval
	LastLine string  // the latest line of output, while working
	Lines    int     // how many its log had with that one
	Watching bool    // it watches files, has finished a run and is idle

	PromptUnsure bool // the system cannot tell the prompt from silent work, so it should not end a model's wait

	Problems Problems  // for a watcher or a server, those of its latest run
	LastRun  RunResult // empty unless it works and has finished a run
	// RunEnded says that a task that has been watching calls its latest run over. Watching follows once it is idle.
	RunEnded bool

	Approval *Approval // set while the phase is WaitingForApproval
	Dropped  *Dropped  // set if the text or signal that last awaited approval was not sent

	AllowedBy string // words the rule that spared it a question, if one did; it is not stored

	Outcome *Outcome // nil while working; set once

	Pending   bool // its result goes with the next prompt
	Delivered bool // the model has heard how it ended
}

// Prompt is a question that a task waits on.
type Prompt struct {
	ID     string
	Text   string // may be empty
	Secret bool   // the terminal does not echo the answer
}

// Outcome is how a task ended.
type Outcome struct {
	Reason     Reason
	ByModel    bool  // it was cancelled by the model's own signal
	NeverRan   bool  // it ended before it had a process
	NotCarried bool  // it changed its shell after the chat had started a later command; not stored
	Exit       *Exit // nil if no exit was observed, as for leftovers or after a crash
	EndedAt    time.Time
	Why        string   // it never ran: what the person said as they refused it, or what failed after they approved it
	LeftoverID string   // the task that took over what this one left running
	Survivors  []int    // processes that could not be killed
	LastLines  []string // the end of the output
	Sandbox    sandbox.Report

	Differences verbatim.Differences // of the output from what the command wrote
}

// Exit is the shell's end, as observed.
type Exit struct {
	Code   int    // 128 plus the signal's number, if one killed it
	Signal string // such as "SIGKILL"; empty if it exited
}

// Status derives the status from the outcome.
func (s Snapshot) Status() Status {
	switch o := s.Outcome; {
	case o == nil:
		return Working
	case o.Reason == ReasonCancelled:
		return Cancelled
	case o.Reason == ReasonExited && (o.Exit == nil || o.Exit.Code == 0):
		return Completed
	default:
		return Failed
	}
}

// Elapsed is how long the task ran, or has run at the time now.
func (s Snapshot) Elapsed(now time.Time) time.Duration {
	if s.Outcome != nil {
		now = s.Outcome.EndedAt
	}
	return max(now.Sub(s.StartedAt), 0)
}
