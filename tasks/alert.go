package tasks

import "github.com/chipd/chipd/tasks/internal/linelog"

// maxAlertBytes keeps a server's routine output from filling a prompt.
const maxAlertBytes = 8 << 10

// An alert is the errors of a working task on their way to the model. It stands
// for the output up to the end of its view, which the model has read once the
// lease that holds it is committed.
type alert struct {
	from  string // how far the model had read before
	view  linelog.View
	idles int // the task's count by then
}

// alertDue reports whether the task works, and its latest run has an error that the model has not read.
func (s *state) alertDue() bool {
	_, isRunning := s.stage.(running)
	last := s.run.lastError
	return isRunning && s.delivery.takesAlerts() && last.Number != 0 && !s.delivery.modelCursor().Has(last)
}

// takeAlert gives the task to the lease if an alert is due. Without a lease there
// are none, since nothing could commit them. It needs the lease table's lock.
func (t *Task) takeAlert(lease *Lease) (result Result, ok bool) {
	if lease == nil {
		return Result{}, false
	}
	s, ok := t.take(lease, (*state).alertDue)
	if !ok {
		return Result{}, false
	}
	view, since := t.output.view(), s.delivery.modelCursor().Skip(s.run.first)
	lease.alerts[t] = alert{from: s.delivery.read, view: view, idles: s.idles.count}
	return Result{Task: s.snapshot, Partial: !since.AtStart(), Alert: true, view: view, since: since}, true
}

// commitAlert says that the model has been sent the alert. The task's end is still to be delivered.
func (t *Task) commitAlert(sent alert) {
	end := sent.view.End().String()
	t.update(func(s *state) {
		s.delivery.commitAlert(sent.from, end)
		s.idles.told = max(s.idles.told, sent.idles)
	})
}
