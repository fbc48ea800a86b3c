package tasks

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"
)

// leaseLife is how long a prompt may take to be sent before its results are
// offered to the next.
const leaseLife = 10 * time.Minute

// Claim says what Manager.Prepare is to collect, and for whom.
type Claim struct {
	ChatID string
	Tasks  []*Task // if not nil, these with all their output, in place of the chat's mail
	Lease  bool    // keep it from every other Prepare, until the lease ends
	Origin int     // the client; see ReleaseAll
}

// Lease holds results for one prompt that is being sent. It ends with
// Manager.Release or ReleaseAll, or after ten minutes.
type Lease struct {
	ID string

	mailroom *mailroom
	origin   int
	expiry   *time.Timer

	// These are guarded by the mailroom's lock.
	tasks  []*Task
	alerts map[*Task]alert // for those that it took while they worked
}

// mailroom hands a chat's results to prompts, and to only one at a time if they
// take leases. There are never more leases than tasks.
type mailroom struct {
	registry *registry

	mu     sync.Mutex // held through a Prepare, so that of two the first gets all
	leases map[string]*Lease
}

// Prepare returns what no lease holds of the claim, with a new lease for it if
// one was asked for. It reads only the newest output of working tasks, and does
// not adopt the chat.
func (m *Manager) Prepare(claim Claim) (Mail, *Lease) {
	if claim.Lease {
		for _, t := range m.registry.tasksOf(claim.ChatID) {
			t.updateProblems()
		}
	}
	r := m.mailroom
	r.mu.Lock()
	defer r.mu.Unlock()
	var lease *Lease
	if claim.Lease {
		lease = &Lease{ID: "l" + rand.Text(), mailroom: r, origin: claim.Origin, alerts: map[*Task]alert{}}
		defer r.keep(lease)
	}
	if claim.Tasks == nil {
		return r.collect(claim.ChatID, lease), lease
	}
	var mail Mail
	for _, t := range claim.Tasks {
		result := t.Result()
		if result.Task.Outcome != nil {
			if _, free := t.take(lease, (*state).finished); !free {
				continue
			}
		}
		mail.Pending = append(mail.Pending, result)
	}
	return mail, lease
}

// take returns the task's state if that is due and no lease holds the task, and
// then gives it to this lease unless that is nil. A lease needs its mailroom's lock.
func (t *Task) take(lease *Lease, due func(*state) bool) (s *state, ok bool) {
	s = t.state.Load()
	ok = due(s) && s.delivery.lease == nil
	if !ok || lease == nil {
		return s, ok
	}
	s = t.update(func(s *state) { ok = due(s) && s.delivery.takeLease(lease) })
	if ok {
		lease.tasks = append(lease.tasks, t)
	}
	return s, ok
}

// keep remembers a lease that holds anything. It needs r.mu.
func (r *mailroom) keep(lease *Lease) {
	if len(lease.tasks) > 0 {
		r.leases[lease.ID] = lease
		lease.expiry = time.AfterFunc(leaseLife, func() { lease.Narrow(nil) })
	}
}

// Narrow gives back all that the lease holds but the tasks with the ids, such as
// the results that did not fit. A lease that holds nothing has ended.
func (l *Lease) Narrow(ids []string) {
	l.mailroom.mu.Lock()
	defer l.mailroom.mu.Unlock()
	l.narrow(ids)
}

// narrow needs the mailroom's lock.
func (l *Lease) narrow(ids []string) {
	l.tasks = slices.DeleteFunc(l.tasks, func(t *Task) bool {
		if slices.Contains(ids, t.id) {
			return false
		}
		t.update(func(s *state) { s.delivery.endLease(l) })
		delete(l.alerts, t)
		return true
	})
	if len(l.tasks) == 0 && l.expiry != nil {
		l.expiry.Stop()
		delete(l.mailroom.leases, l.ID)
	}
}

// Leased returns the ids of the chat's tasks whose results the lease holds; none once it has ended.
func (m *Manager) Leased(chatID, leaseID string) (ids []string) {
	m.mailroom.mu.Lock()
	defer m.mailroom.mu.Unlock()
	if lease, ok := m.mailroom.leases[leaseID]; ok {
		for _, t := range lease.tasks {
			if _, isAlert := lease.alerts[t]; t.chatID == chatID && !isAlert {
				ids = append(ids, t.id)
			}
		}
	}
	return ids
}

// Release ends a lease: what has not been committed is offered again. It does
// nothing if there is no such lease, or not any more.
func (m *Manager) Release(leaseID string) {
	m.mailroom.releaseWhere(func(l *Lease) bool { return l.ID == leaseID })
}

// ReleaseAll ends the leases of a client that has left.
func (m *Manager) ReleaseAll(origin int) {
	m.mailroom.releaseWhere(func(l *Lease) bool { return l.origin == origin })
}

func (r *mailroom) releaseWhere(matches func(*Lease) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, lease := range r.leases {
		if matches(lease) {
			lease.narrow(nil)
		}
	}
}
