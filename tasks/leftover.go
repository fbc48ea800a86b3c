package tasks

import "time"

// handOver passes the terminal to a new task and returns its id. It returns ""
// if the processes are to be stopped instead.
func (r *runner) handOver() string {
	giveUpAt := time.Now().Add(lingerPoll)
	ready := r.spec.ReadyPattern != nil && (r.state.Load().ready || r.monitor.patternMatched(func() bool { return time.Now().After(giveUpAt) }))

	m := r.manager
	m.starting.Lock()
	defer m.starting.Unlock()
	m.mu.Lock()
	wanted := m.holds(r.Task) && !m.stopped
	m.mu.Unlock()
	if !wanted || r.state.Load().stopping || r.terminal.Lost() {
		return ""
	}

	spec := r.spec
	spec.ID, spec.Background, spec.Delivery = NewID(), true, Silent
	heir := m.newTask(spec, r.chat)
	heir.leftover = true
	r.drain() // so that the heir knows every address printed so far
	heir.output.inherit(r.output)
	r.terminal.Redirect(heir.sink)

	first := heir.begin(spec, r.terminal, time.Now())
	first.ready = ready
	first.derive()
	heir.save(first)
	m.mu.Lock()
	m.enlist(heir)
	m.mu.Unlock()

	next := newRunner(heir, spec, time.Now())
	next.deadline = r.deadline
	m.runners.Go(next.run)
	return spec.ID
}
