package chips

import (
	"strconv"
	"time"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/tasks"
)

// The limits of the parts of a row's label, in characters.
const (
	maxRowIntent  = 120
	maxRowCommand = 80
)

// Row is a call's line in the chat transcript. It records what was seen at the
// time of the call.
type Row struct {
	Label    string // one line of plain text
	Failed   bool   // the task failed or the call was refused; never for a cancel
	Duration string // empty if the row shows none
	Badge    string // empty but for a failure or an observed death by signal

	Note    string         // what the guard did, if anything; one line
	Sandbox sandbox.Report // what the note is about
}

// StartRow words the call that started a task, as the task stands at the time now.
func (l Language) StartRow(s tasks.Snapshot, now time.Time) Row {
	intent := shorten(cleanIntent(s.Intent, s.Command), maxRowIntent)
	status := s.Status()
	inBackground := status == tasks.Working && s.Backgrounded
	var id string
	switch {
	case s.Phase == tasks.WaitingForApproval:
		return Row{Label: l.say("row.asked", "summary", summarize(s.Command))}
	case status == tasks.Cancelled && s.Outcome.NeverRan:
		return Row{Label: l.say("row.skipped", "summary", summarize(s.Command)), Note: l.guardNote(s)}
	case inBackground && intent != "":
		id = "row.backgroundWithIntent"
	case inBackground:
		id = "row.background"
	case status == tasks.Working:
		id = "row.stillRunning"
	case status == tasks.Failed:
		id = "row.failed"
	case status == tasks.Cancelled:
		id = "row.cancelled"
	case intent != "":
		id = "row.ranWithIntent"
	default:
		id = "row.ran"
	}
	row := l.taskRow(s, l.say(id, "intent", intent, "summary", summarize(s.Command)))
	if !inBackground {
		row.Duration = l.duration(s.Elapsed(now))
	}
	return row
}

// LaunchFailedRow words a call whose command could not be started.
func (l Language) LaunchFailedRow(command string) Row {
	return Row{Label: l.say("row.failed", "summary", summarize(command)), Failed: true}
}

// OutputRow words a look at a task's output. The intent is that call's own, and may be empty.
func (l Language) OutputRow(s tasks.Snapshot, intent string) Row {
	intent = cleanIntent(intent, s.Command)
	if intent != "" {
		return l.taskRow(s, shorten(intent, maxRowIntent))
	}
	if s.Status() == tasks.Failed {
		return l.commandRow(s, "row.checkedFailure")
	}
	return l.commandRow(s, "row.checked")
}

// ListRow words a call that listed the tasks.
func (l Language) ListRow() Row {
	return Row{Label: l.say("row.listed")}
}

// SignalRow words a call that signalled a task, as the task stands afterwards.
func (l Language) SignalRow(s tasks.Snapshot) Row {
	if s.Approval != nil || s.Dropped != nil {
		return l.commandRow(s, "row.askedToSignal")
	}
	return l.commandRow(s, "row.signalled")
}

// InputRow words a call that typed into a task, as the task stands afterwards.
func (l Language) InputRow(s tasks.Snapshot) Row {
	if s.Approval != nil || s.Dropped != nil {
		return l.commandRow(s, "row.askedToType")
	}
	return l.commandRow(s, "row.typed")
}

// RefusedRow words a tool call that could not be carried out.
func (l Language) RefusedRow(tool string) Row {
	return Row{Label: l.say("row.refused", "tool", oneLine(tool, maxRowCommand)), Failed: true}
}

func (l Language) commandRow(s tasks.Snapshot, id string) Row {
	return l.taskRow(s, l.say(id, "command", oneLine(s.Command, maxRowCommand)))
}

func (l Language) taskRow(s tasks.Snapshot, label string) Row {
	row := Row{Label: label, Failed: s.Status() == tasks.Failed, Badge: l.rowBadge(s), Note: l.guardNote(s)}
	if o := s.Outcome; o != nil {
		row.Sandbox = o.Sandbox
	}
	return row
}

func (l Language) rowBadge(s tasks.Snapshot) string {
	o := s.Outcome
	if o == nil {
		return ""
	}
	// After a timeout or an interruption the signal was ours, and the reason says more.
	if o.Exit == nil || o.Exit.Signal == "" || o.Reason == tasks.ReasonTimedOut || o.Reason == tasks.ReasonInterrupted {
		_, _, badge := l.finishedState(s)
		return badge
	}
	id := "badge.killed"
	switch o.Exit.Signal {
	case "SIGTERM":
		id = "badge.sigterm"
	case "SIGINT":
		id = "badge.sigint"
	}
	return l.say(id, "signal", o.Exit.Signal)
}

// duration gives whole milliseconds below a second, and otherwise the first of
// seconds, minutes and hours that rounds to less than 60, to one decimal.
func (l Language) duration(d time.Duration) string {
	if d < time.Second {
		return l.say("duration.milliseconds", "number", strconv.FormatInt(d.Milliseconds(), 10))
	}
	tenthsOf := func(unit time.Duration) int64 { return int64((d/(unit/20) + 1) / 2) }
	id, tenths := "duration.seconds", tenthsOf(time.Second)
	if tenths >= 600 {
		id, tenths = "duration.minutes", tenthsOf(time.Minute)
	}
	if tenths >= 600 {
		id, tenths = "duration.hours", tenthsOf(time.Hour)
	}
	number := strconv.FormatInt(tenths/10, 10)
	if tenths%10 != 0 {
		number = l.say("duration.decimal", "whole", number, "tenths", strconv.FormatInt(tenths%10, 10))
	}
	return l.say(id, "number", number)
}
