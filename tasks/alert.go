package tasks

import (
	"cmp"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

// maxAlertBytes keeps a server's routine output from filling a prompt.
const maxAlertBytes = 8 << 10

// Alert says why a task that still works goes to the model.
type Alert int

// The reasons for an alert.
const (
	NoAlert   Alert = iota
	NewErrors       // its latest run has errors that the model has not read
	LostStart       // the reply to the model's start of it was dropped
)

// An alert is news of a working task on its way to the model. It stands
// for the output up to the end of its view, which the model has read once the
// lease that holds it is committed.
type alert struct {
	from  string // how far the model had read before
	view  linelog.View
	idles int // the task's count by then
}

func (s *state) alertDue() Alert {
	_, isRunning := s.stage.(running)
	switch {
	case !isRunning || !s.delivery.takesAlerts():
		return NoAlert
	case s.delivery.startLost:
		return LostStart
	case s.run.unreadErrorsFrom(s.delivery.modelCursor()) != 0:
		return NewErrors
	}
	return NoAlert
}

// takeAlert gives the task to the lease if an alert is due. Without a lease there
// are none, since nothing could commit them. It needs the lease table's lock.
func (t *Task) takeAlert(lease *Lease) (result Result, ok bool) {
	if lease == nil {
		return Result{}, false
	}
	s, ok := t.take(lease, func(s *state) bool { return s.alertDue() != NoAlert })
	if !ok {
		return Result{}, false
	}
	view, since := t.output.view(), s.delivery.modelCursor()
	since = since.Skip(cmp.Or(s.run.unreadErrorsFrom(since), s.run.first))
	lease.alerts[t] = alert{from: s.delivery.read, view: view, idles: s.idles.count}
	result = t.result(s.snapshot, view, since)
	result.Alert = s.alertDue()
	return result, true
}

// commitAlert says that the model has been sent the alert. The task's end is still to be delivered.
func (t *Task) commitAlert(sent alert) {
	end := sent.view.End().String()
	t.update(func(s *state) {
		s.delivery.commitAlert(sent.from, end)
		s.idles.told = max(s.idles.told, sent.idles)
	})
}
