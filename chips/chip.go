package chips

import (
	"strconv"
	"strings"

	"github.com/chipd/chipd/tasks"
)

// The limits of a chip's texts, in characters and lines.
const (
	maxLabel        = 60
	maxLastLine     = 120
	maxTooltipLines = 10 // of the command, and again of the output
	maxTooltipLine  = 200
	maxTooltipText  = 500 // of the command
)

// Chip is the wording of a task's chip. All its texts are plain text.
type Chip struct {
	Label       string // the cleaned intent, else the command; one line of at most 60 characters
	Icon        string // spinner, ready, input, check, error or cancelled
	Description string // the state in words
	Badge       string // empty unless the task failed
	LastLine    string // empty once the task has finished
	Tooltip     string // command, state and the end of the output, on lines of their own
	AriaLabel   string // label and state
	ActionKind  string // cancel or dismiss
	ActionLabel string
	Note        string // what the guard did, if anything; one line
}

// Chip words a task's chip. Its work and its texts are bounded, however long
// the command, the intent and the output are.
func (l Language) Chip(s tasks.Snapshot) Chip {
	c := Chip{Label: taskLabel(s), ActionKind: "dismiss"}
	if s.Outcome == nil {
		c.Icon, c.Description = l.workingState(s)
		c.Description = l.withRun(c.Description, s)
		c.LastLine = bothEnds(s.LastLine, maxLastLine)
		c.ActionKind = "cancel"
	} else {
		c.Icon, c.Description, c.Badge = l.finishedState(s)
	}
	c.Note = l.guardNote(s)
	c.Tooltip = l.tooltip(s, strings.TrimSpace(c.Description+"\n"+c.Note))
	c.AriaLabel = l.say("chip.ariaLabel", "label", c.Label, "state", c.Description)
	if c.Note != "" {
		c.AriaLabel = l.say("note.both", "first", c.AriaLabel, "second", c.Note)
	}
	c.ActionLabel = l.say("action." + c.ActionKind)
	return c
}

// taskLabel names a task by its cleaned intent, else by its command: one line of at
// most 60 characters, without control or bidirectional formatting characters.
func taskLabel(s tasks.Snapshot) string {
	if intent := cleanIntent(s.Intent, s.Command); intent != "" {
		return shorten(intent, maxLabel)
	}
	return oneLine(s.Command, maxLabel)
}

func (l Language) workingState(s tasks.Snapshot) (icon, description string) {
	switch s.Phase {
	case tasks.Ready:
		return "ready", l.say("state.ready")
	case tasks.WaitingForInput:
		if s.Prompt != nil && s.Prompt.Secret {
			return "input", l.say("state.waitingForSecret")
		}
		return "input", l.say("state.waitingForInput")
	case tasks.WaitingForApproval:
		return "input", l.say("state.waitingForApproval")
	case tasks.Stopping:
		return "spinner", l.say("state.stopping")
	}
	if s.Watching {
		return "ready", l.say("state.watching")
	}
	return "spinner", l.say("state.running")
}

// withRun adds to a working task's state its errors, or else how its last run went.
func (l Language) withRun(state string, s tasks.Snapshot) string {
	switch errors, _ := s.Problems.Count(); {
	case errors == 1:
		return l.say("chip.runError", "state", state)
	case errors == tasks.MaxProblems:
		return l.say("chip.runErrors", "state", state, "count", strconv.Itoa(errors)+"+")
	case errors > 1:
		return l.say("chip.runErrors", "state", state, "count", strconv.Itoa(errors))
	case s.LastRun == tasks.RunFailed:
		return l.say("chip.runFailed", "state", state)
	case s.LastRun == tasks.RunPassed:
		return l.say("chip.runPassed", "state", state)
	}
	return state
}

func (l Language) finishedState(s tasks.Snapshot) (icon, description, badge string) {
	switch o := s.Outcome; {
	case s.Status() == tasks.Completed:
		return "check", l.say("state.completed"), ""
	case o.Reason == tasks.ReasonCancelled:
		return "cancelled", l.say("state.cancelled"), ""
	case o.Reason == tasks.ReasonTimedOut && o.NeverRan:
		return "error", l.say("state.unanswered"), l.say("badge.timedOut")
	case o.Reason == tasks.ReasonTimedOut:
		return "error", l.say("state.timedOut"), l.say("badge.timedOut")
	case o.Why != "":
		return "error", l.say("state.notStarted"), l.say("badge.notStarted")
	case o.Reason == tasks.ReasonInterrupted || o.Exit == nil:
		return "error", l.say("state.interrupted"), l.say("badge.interrupted")
	case o.Exit.Signal != "":
		return "error", l.say("state.signaled", "signal", o.Exit.Signal), o.Exit.Signal
	default:
		code := strconv.Itoa(o.Exit.Code)
		return "error", l.say("state.exited", "code", code), l.say("badge.exit", "code", code)
	}
}

func (l Language) tooltip(s tasks.Snapshot, state string) string {
	lines := []string{excerpt(s.Command, maxTooltipLines, maxTooltipText), state}
	var output []string
	switch o := s.Outcome; {
	case o != nil:
		if len(o.Survivors) > 0 {
			lines = append(lines, l.say("chip.survivors", "pids", listPIDs(o.Survivors)))
		}
		output = o.LastLines[max(len(o.LastLines)-maxTooltipLines, 0):]
		if o.Why != "" {
			output = []string{o.Why}
		}
	case s.Approval != nil:
		output = []string{s.Approval.Reason}
	case s.Prompt != nil:
		output = []string{s.Prompt.Text}
	default:
		output = []string{s.URL}
	}
	lines = append(lines, "")
	for _, line := range output {
		lines = append(lines, excerpt(line, 1, maxTooltipLine))
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}
