// Package reply turns tasks into what goes over the wire, for the protocol's
// methods and the agent tools alike.
package reply

import (
	"time"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// Task returns the task's wire shape.
func Task(s tasks.Snapshot) wire.Task {
	task := wire.Task{
		ID: s.ID, ChatID: s.ChatID, Command: s.Command, Cwd: s.Dir, Intent: s.Intent, Delivery: string(s.Delivery),
		Status: string(s.Status()), Phase: string(s.Phase), Prompt: (*wire.Prompt)(s.Prompt), URL: s.URL, Watching: s.Watching,
		Backgrounded: s.Backgrounded, PID: s.PID, StartedAt: instant(s.StartedAt), LastRun: string(s.LastRun),
	}
	for _, p := range s.Problems.List() {
		task.Problems = append(task.Problems, wire.Problem{Path: p.Path, Line: p.Line, Column: p.Column, Severity: p.Severity, Message: p.Message})
	}
	if a := s.Approval; a != nil {
		task.Approval = &wire.Approval{
			ID: a.ID, Command: a.Command, Cwd: escape.Invisible(s.Dir), Reason: a.Reason, Needs: append([]string{}, a.Needs...), Always: a.Always,
			Input: a.Input, Signal: string(a.Signal),
		}
	}
	if o := s.Outcome; o != nil {
		task.EndedAt, task.DurationMs = instant(o.EndedAt), new(s.Elapsed(o.EndedAt).Milliseconds())
		task.Reason, task.LeftoverTaskID, task.Survivors = string(o.Reason), o.LeftoverID, o.Survivors
		task.Blocked, task.Changed = Blocked(o.Sandbox), o.Sandbox.Changed
		if o.Exit != nil {
			task.ExitCode, task.Signal = &o.Exit.Code, o.Exit.Signal
		}
	}
	return task
}

// Blocked returns the wire shape of what a sandbox refused.
func Blocked(report sandbox.Report) (blocked []wire.Blocked) {
	for _, refusal := range report.Blocked {
		blocked = append(blocked, wire.Blocked{Kind: refusal.Kind, Target: refusal.Target})
	}
	return blocked
}

// Row returns the row's wire shape.
func Row(row chips.Row) wire.Row {
	return wire.Row{
		Label: row.Label, Failed: row.Failed, Duration: row.Duration, Badge: row.Badge,
		Note: row.Note, Blocked: Blocked(row.Sandbox), Changed: row.Sandbox.Changed,
	}
}

// instant keeps the milliseconds, which every client's date parser takes.
func instant(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// Report returns the report's wire shape.
func Report(r tasks.Report, row chips.Row) wire.Report {
	return wire.Report{Task: Task(r.Task), Output: r.Output, Cursor: r.Cursor, OmittedLines: r.OmittedLines, Row: Row(row)}
}

// Chat words a chat's chips.
func Chat(chat tasks.Chat, language chips.Language) wire.Chat {
	list := wire.Chat{ChatID: chat.ID, Title: chat.Title, Revision: chat.Revision, Chips: make([]wire.Chip, len(chat.Chips))}
	for i, s := range chat.Chips {
		task, words := Task(s), language.Chip(s)
		list.Chips[i] = wire.Chip{
			TaskID: task.ID, Status: task.Status, Delivery: task.Delivery, StartedAt: task.StartedAt, EndedAt: task.EndedAt,
			URL: task.URL, Prompt: task.Prompt, Approval: task.Approval, Watching: task.Watching, Pending: s.Pending,
			Label: words.Label, Icon: words.Icon, Description: words.Description, Badge: words.Badge, LastLine: words.LastLine,
			Tooltip: words.Tooltip, AriaLabel: words.AriaLabel, Action: wire.Action{Kind: words.ActionKind, Label: words.ActionLabel},
			LastRun: task.LastRun, Lines: s.Lines, Note: words.Note, Blocked: task.Blocked, Changed: task.Changed,
		}
		counts := &list.Chips[i].Problems
		counts.Errors, counts.Warnings = s.Problems.Count()
	}
	return list
}
