package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/ruler"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// result is the data of execute, process_output and process_input, from which their text is made.
type result struct {
	Success         bool           `json:"success"`
	Status          string         `json:"status,omitzero"`
	Output          string         `json:"output"`
	Command         string         `json:"command"`
	ExitCode        *int           `json:"exit_code,omitzero"`
	WallDurationMs  int64          `json:"wall_duration_ms"`
	Running         bool           `json:"running,omitzero"`
	Backgrounded    bool           `json:"backgrounded,omitzero"`
	ProcessID       string         `json:"background_process_id,omitzero"`
	WaitingForInput *question      `json:"waiting_for_input,omitzero"`
	URL             string         `json:"url,omitzero"`
	Workdir         string         `json:"workdir,omitzero"`
	Cwd             string         `json:"cwd,omitzero"`
	Blocked         []wire.Blocked `json:"blocked,omitempty"`
	Truncated       *truncated     `json:"truncated,omitzero"`
	Note            string         `json:"note,omitzero"`
	Error           string         `json:"error,omitzero"`

	state   string   // the text's first line
	place   string   // the text's line on directories
	newline bool     // one followed the output
	notes   []string // Note, sentence by sentence
}

type question struct {
	Text   string `json:"text"`
	Secret bool   `json:"secret"`
}

type truncated struct {
	OriginalBytes int64  `json:"original_bytes"`
	RetainedBytes int64  `json:"retained_bytes"`
	OmittedBytes  int64  `json:"omitted_bytes"`
	Strategy      string `json:"strategy"`
}

// The values of a result's status.
const (
	statusExited             = "exited"
	statusStopped            = "stopped"
	statusRunning            = "running"
	statusReady              = "ready"
	statusWatching           = "watching"
	statusWaitingForInput    = "waiting_for_input"
	statusWaitingForApproval = "waiting_for_approval"
)

func statusOf(s tasks.Snapshot) string {
	switch o := s.Outcome; {
	case o != nil && (o.Reason == tasks.ReasonExited || o.Reason == tasks.ReasonSignaled):
		return statusExited
	case o != nil:
		return statusStopped
	case s.Approval != nil:
		return statusWaitingForApproval
	case s.Phase == tasks.WaitingForInput:
		return statusWaitingForInput
	case s.Phase == tasks.Ready:
		return statusReady
	case s.Watching || s.RunEnded:
		return statusWatching
	default:
		return statusRunning
	}
}

// How much of a command a result repeats, in bytes. The model wrote it, so this
// only has to tell one process from another.
const (
	echoedCommand = 40
	listedCommand = 120
)

// shorten returns the start of a command's first line.
func shorten(command string, limit int) string {
	command = strings.TrimSpace(command)
	line, _, _ := strings.Cut(command[:min(len(command), limit)], "\n")
	if line == command {
		return command
	}
	return strings.ToValidUTF8(line, "") + "…"
}

// resultOf words a report as a check on the process.
func (c *call) resultOf(r tasks.Report) result {
	s := r.Task
	if s.Approval != nil && r.Output == "" {
		return c.awaitingApproval(s)
	}
	res := result{
		state: stateOf(s), newline: r.Newline, Status: statusOf(s), Output: r.Output, Command: shorten(s.Command, echoedCommand),
		WallDurationMs: s.Elapsed(time.Now()).Milliseconds(), ExitCode: reply.Task(s).ExitCode,
	}
	c.addPlace(&res, s, false)
	if r.Cut {
		retained := min(int64(len(r.Output)), r.TotalBytes)
		res.Truncated, res.ProcessID = &truncated{r.TotalBytes, retained, r.TotalBytes - retained, "digest"}, s.ID
		res.addNote(fmt.Sprintf("Cut from %d bytes; process_output with pattern or from_line gives the rest.", r.TotalBytes))
	}
	res.addNote(chips.Differences(r.Differences)...)
	if s.Status() != tasks.Completed { // which is how a file is read
		res.shortenRulers()
	}
	if s.Outcome == nil {
		res.Success, res.Running, res.ProcessID, res.URL = s.Prompt == nil && s.Approval == nil, true, s.ID, s.URL
		res.addNote(c.newlyDropped(s), c.whatNext(s))
	} else {
		res.Success = s.Status() == tasks.Completed
		res.addNote(c.newlyDropped(s))
		res.addNote(howItEnded(s)...)
	}
	c.addSandbox(&res, s)
	if s.Prompt != nil {
		res.WaitingForInput = &question{s.Prompt.Text, s.Prompt.Secret}
	}
	return res
}

// body is the output as the text has it.
func (r *result) body() string {
	if r.newline {
		return r.Output + "\n"
	}
	return r.Output
}

// shortenRulers leaves those of ASCII, which cost little.
func (r *result) shortenRulers() {
	lines := strings.Split(r.Output, "\n")
	for i, line := range lines {
		if short := ruler.Shorten(line); short != line && line[0] >= utf8.RuneSelf {
			lines[i] = short
			r.addNote("Rulers are shortened.")
		}
	}
	r.Output = strings.Join(lines, "\n")
}

// addNote adds the sentences that are not empty and not there yet.
func (r *result) addNote(sentences ...string) {
	for _, sentence := range sentences {
		if sentence != "" && !slices.Contains(r.notes, sentence) {
			r.notes = append(r.notes, sentence)
		}
	}
}

// addPlace names where a command started and where the chat's next will, unless
// that is the chat's first directory. mayMove says that the command could have gone back there.
func (c *call) addPlace(res *result, s tasks.Snapshot, mayMove bool) {
	if !c.CarryOver {
		return
	}
	started, next := s.Dir, cmp.Or(c.Manager.Carried(c.ChatID).Dir, c.Workspace)
	var parts []string
	if started != "" && started != c.Workspace {
		res.Workdir, parts = started, append(parts, "started in "+started)
	}
	if next != c.Workspace || mayMove && next != started {
		res.Cwd, parts = next, append(parts, "next command starts in "+next)
	}
	switch {
	case started != next || len(parts) == 0:
		res.place = strings.Join(parts, "; ")
	case statusOf(s) == statusExited && !s.Backgrounded && !s.Outcome.NotCarried:
		res.place = "in " + next
	default: // it may have gone elsewhere, which has not moved the chat
		res.place = "started in " + next + ", as will the next command"
	}
}

// whatNext advises on a working process. What the status already says is explained only once.
func (c *call) whatNext(s tasks.Snapshot) string {
	switch {
	case s.Approval != nil:
		return c.aboutApproval(s)
	case s.Prompt != nil && s.Prompt.Secret:
		return "It is waiting for a password, which the user must type. Tell them so, and do not ask for it or poll."
	case s.Prompt != nil:
		return c.once("It is waiting for input. Answer with process_input, or stop it with process_signal.")
	case s.Phase == tasks.Stopping:
		return "It is being stopped; process_output waits for its end."
	case s.Phase == tasks.Ready:
		return c.once("It is ready, and still runs.")
	case s.Watching || s.RunEnded:
		return c.once("It has finished a run and watches for changes. After an edit, process_output waits for the next run.")
	case s.Delivery == tasks.Silent:
		return "Its result will not be sent to you; process_output gives it."
	case s.Delivery == tasks.Wake && c.Wake:
		return c.once("You will be woken with its result when it finishes, so do not poll: do other work or end your turn.")
	default:
		return c.once("Once it has finished, its result comes " + c.resultsCome() + ", so do not poll. If you cannot go on without it, call process_output with a long wait_timeout.")
	}
}

// howItEnded says what the exit code does not.
func howItEnded(s tasks.Snapshot) (sentences []string) {
	o := s.Outcome
	switch {
	case o.NeverRan && o.Reason == tasks.ReasonCancelled && !o.ByModel:
		sentences = append(sentences, "The user said no, so it never ran. Do not run it again unless asked to."+chips.Said(o.Why))
	case o.NeverRan:
		sentences = append(sentences, "It "+chips.Outcome(s)+".")
	case o.ByModel:
		sentences = append(sentences, "It ended after your signal.")
	case o.Reason == tasks.ReasonCancelled:
		sentences = append(sentences, "The user cancelled it. Do not run it again unless asked to.")
	case o.Reason != tasks.ReasonExited:
		sentences = append(sentences, "It "+chips.Outcome(s)+".")
	}
	if o.NotCarried {
		sentences = append(sentences, "Its directory and variables were not kept, since a later command had started.")
	}
	if o.LeftoverID != "" {
		sentences = append(sentences, fmt.Sprintf("It left processes running, which carry on as process %s.", o.LeftoverID))
	}
	if len(o.Survivors) > 0 {
		sentences = append(sentences, fmt.Sprintf("The processes with the pids %v could not be killed.", o.Survivors))
	}
	return sentences
}

const movedByUser = "The user moved it to the background."
