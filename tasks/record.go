package tasks

import (
	"cmp"

	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/store"
)

// storedPart is the part of a record that changes, for comparing.
type storedPart struct {
	backgrounded, delivered, woken bool
	url, modelCursor               string
	outcome                        *Outcome
	cause                          Reason
	chip                           chipState
}

func (s *state) stored() storedPart {
	return storedPart{s.Backgrounded, s.Delivered, s.woken, s.URL, s.modelCursor, s.Outcome, s.cause, s.chip}
}

// save needs t.changing, or a task that is not yet enlisted.
func (t *Task) save(s *state) {
	if t.folder == "" || t.disowned {
		return
	}
	record := store.Record{
		ID: s.ID, ChatID: s.ChatID, ChatTitle: t.chatTitle, Command: s.Command, Dir: s.Dir, Intent: s.Intent,
		Delivery: string(s.Delivery), Backgrounded: s.Backgrounded, PID: s.PID, StartedAt: s.StartedAt, URL: s.URL,
		Chip: string(s.chip), Delivered: s.Delivered, Woken: s.woken, ModelCursor: s.modelCursor,
	}
	if o := s.Outcome; o != nil {
		record.Outcome = &store.Outcome{Reason: string(o.Reason), ByModel: o.ByModel, EndedAt: o.EndedAt, LeftoverID: o.LeftoverID, Survivors: o.Survivors, LastLines: o.LastLines}
		if o.Exit != nil {
			record.Outcome.ExitCode, record.Outcome.Signal = &o.Exit.Code, o.Exit.Signal
		}
	} else {
		record.Cause = string(s.cause)
	}
	err := t.manager.store.Save(t.folder, record)
	t.manager.warn(err)
	if err != nil && (s.Delivered || s.chip == chipRemoved) {
		// The old record would bring the result back, and a full disk still deletes.
		_ = store.Disown(t.folder)
	}
}

// restore returns the state of a task whose server is gone. If it was working
// it was interrupted, and if no reply delivered it, it has a chip.
func restore(entry store.Entry) *state {
	r := entry.Record
	s := &state{
		Snapshot: Snapshot{
			ID: r.ID, ChatID: r.ChatID, Command: r.Command, Dir: r.Dir, Intent: r.Intent, Delivery: Delivery(r.Delivery),
			Backgrounded: r.Backgrounded, PID: r.PID, StartedAt: r.StartedAt, URL: r.URL, Delivered: r.Delivered,
		},
		chip: chipState(r.Chip), woken: r.Woken, replaced: make(chan struct{}),
	}
	if _, err := linelog.ParseCursor(r.ModelCursor); err == nil { // else the model reads from the start
		s.modelCursor = r.ModelCursor
	}
	if o := r.Outcome; o != nil {
		s.Outcome = &Outcome{Reason: Reason(o.Reason), ByModel: o.ByModel, EndedAt: o.EndedAt, LeftoverID: o.LeftoverID, Survivors: o.Survivors, LastLines: o.LastLines}
		if o.ExitCode != nil {
			s.Outcome.Exit = &Exit{Code: *o.ExitCode, Signal: o.Signal}
		}
	} else {
		s.Outcome = &Outcome{Reason: cmp.Or(Reason(r.Cause), ReasonInterrupted), EndedAt: r.StartedAt}
		if at := entry.LastWritten(); at.After(r.StartedAt) {
			s.Outcome.EndedAt = at
		}
	}
	if !s.Delivered {
		s.show()
	}
	s.derive()
	return s
}

// disown deletes the task's record and stores no later change.
func (t *Task) disown() {
	t.changing.Lock()
	defer t.changing.Unlock()
	t.disowned = true
	if t.folder != "" {
		t.manager.warn(store.Disown(t.folder))
	}
}

// erase deletes all files of a task that takes no more output.
func (t *Task) erase() {
	t.disown()
	if t.folder != "" {
		t.manager.warn(store.Remove(t.folder))
	}
}
