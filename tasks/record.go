package tasks

import (
	"cmp"

	"github.com/chipd/chipd/tasks/internal/store"
)

// storedPart is the part of a record that changes, for comparing.
type storedPart struct {
	listed       bool
	ownership    ownership
	backgrounded bool
	pid          int
	url          string
	outcome      *Outcome
	cause        Reason
	delivery     storedDelivery
	problems     Problems
	open         Problems
}

func (s *state) stored() storedPart {
	return storedPart{s.listed(), s.ownership, s.backgrounded, s.pid, s.url, s.snapshot.Outcome, s.stopCause(), s.delivery.stored(), s.problems, s.openProblems()}
}

func (s *state) record(chatTitle string) store.Record {
	d := s.delivery.stored()
	record := store.Record{
		ID: s.id, ChatID: s.chatID, ChatTitle: chatTitle, Command: s.command, Dir: s.dir, Intent: s.intent,
		Delivery: string(s.delivery.mode), Backgrounded: s.backgrounded, PID: s.pid, StartedAt: s.startedAt, URL: s.url,
		Cause: string(s.stopCause()), Chip: string(d.chip), Delivered: d.delivered, Woken: d.woken, ModelCursor: d.read,
		Problems: s.problems.stored(), ProblemsClosed: s.unfixed == Problems{} && s.problems != Problems{},
	}
	if stage, is := s.stage.(finished); is {
		o := stage.outcome
		record.Outcome = &store.Outcome{
			Reason: string(o.Reason), ByModel: o.ByModel, EndedAt: o.EndedAt, LeftoverID: o.LeftoverID, Survivors: o.Survivors,
			LastLines: o.LastLines, Lines: stage.lines, Sandbox: o.Sandbox, Differences: o.Differences, Why: o.Why,
		}
		if c := stage.carry; c != nil {
			record.Outcome.ChatDir, record.Outcome.ChatOldDir, record.Outcome.ChatVariables = &c.dir, c.oldDir, c.variables
		}
		if o.Exit != nil {
			record.Outcome.ExitCode, record.Outcome.Signal = &o.Exit.Code, o.Exit.Signal
		}
	}
	return record
}

// restore returns the state of a task whose server is gone, as borrowed.
func restore(entry store.Entry) state {
	r := entry.Record
	s := state{
		facts: facts{
			id: r.ID, chatID: r.ChatID, command: r.Command, dir: r.Dir, intent: r.Intent,
			backgrounded: r.Backgrounded, pid: r.PID, startedAt: r.StartedAt, url: r.URL,
		},
		stage:     restoreEnd(entry),
		delivery:  restoreDelivery(Delivery(r.Delivery), storedDelivery{chipState(r.Chip), r.Delivered, r.Woken, r.ModelCursor}),
		ownership: borrowed,
		problems:  restoreProblems(r.Problems),
	}
	if !r.ProblemsClosed {
		s.unfixed = s.problems
	}
	s.derive()
	return s
}

// restoreEnd has a task that was working interrupted, at its last sign of life.
func restoreEnd(entry store.Entry) finished {
	r, o := entry.Record, entry.Record.Outcome
	if o == nil {
		outcome := &Outcome{Reason: cmp.Or(Reason(r.Cause), ReasonInterrupted), NeverRan: r.PID == 0, EndedAt: r.StartedAt}
		if at := entry.LastWritten(); at.After(r.StartedAt) {
			outcome.EndedAt = at
		}
		return finished{outcome: outcome}
	}
	outcome := &Outcome{
		Reason: Reason(o.Reason), ByModel: o.ByModel, Why: o.Why, NeverRan: r.PID == 0, EndedAt: o.EndedAt,
		LeftoverID: o.LeftoverID, Survivors: o.Survivors, LastLines: o.LastLines, Sandbox: o.Sandbox,
		Differences: o.Differences,
	}
	if o.ExitCode != nil {
		outcome.Exit = &Exit{Code: *o.ExitCode, Signal: o.Signal}
	}
	end := finished{outcome: outcome, lines: max(o.Lines, len(o.LastLines))}
	if o.ChatDir != nil {
		end.carry = &storedCarry{*o.ChatDir, o.ChatOldDir, o.ChatVariables}
	}
	return end
}
