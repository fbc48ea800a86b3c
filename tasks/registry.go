package tasks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// maxChats is how many chats are remembered before those without tasks are let go.
const maxChats = 4096

// registry knows which tasks and chats there are, and tells subscribers when a
// chat's chips change. It does no I/O, so none of its methods blocks for long.
type registry struct {
	group *Group
	live  sync.WaitGroup // counts each new task until it has finished and freed its terminal

	mu          sync.Mutex
	tasks       map[string]*Task
	chats       map[string]*chat
	working     int
	subscribers map[*subscriber]struct{}
	closed      bool // to new tasks
}

// A subscriber has one of the two, which run under the registry's lock.
type subscriber struct {
	chipsChanged    func(chatID string)
	problemsChanged func()
}

// chat is guarded by the registry's lock.
type chat struct {
	title    string
	revision int64
	carried  Carried
	grants   []string // never changed, only replaced
	tasks    []*Task  // oldest first
}

func newRegistry(group *Group) *registry {
	return &registry{group: group, tasks: map[string]*Task{}, chats: map[string]*chat{}, subscribers: map[*subscriber]struct{}{}}
}

// load is what a new task is admitted by.
type load struct {
	working int
	chat    []*Task // only valid during the call
}

// addNew makes a task that is yet to run known, if admit agrees. The task must
// call live.Done once.
func (r *registry) addNew(t *Task, admit func(load) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return fmt.Errorf("%w: the server is stopping", ErrLaunch)
	}
	if r.taken(t.id) {
		return fmt.Errorf("%w: taskId %q is in use", ErrInvalid, t.id)
	}
	current := load{working: r.working}
	if c, ok := r.chats[t.chatID]; ok {
		current.chat = c.tasks
	}
	if err := admit(current); err != nil {
		return err
	}
	r.working++
	r.group.working.Add(1)
	r.live.Add(1)
	r.insert(t)
	return nil
}

// addStored makes a finished task known, and reports false if its id is taken.
func (r *registry) addStored(t *Task) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.taken(t.id) {
		return false
	}
	r.insert(t)
	r.chats[t.chatID].carried.restore(t.state.Load().stage.(finished))
	if t.state.Load().hasChip() {
		r.announce(t.chatID)
	}
	return true
}

// taken needs r.mu. A task that another server has adopted makes way.
func (r *registry) taken(id string) bool {
	t, ok := r.tasks[id]
	if ok && t.state.Load().ownership == ceded {
		r.unlink(t)
		return false
	}
	return ok
}

// insert needs r.mu.
func (r *registry) insert(t *Task) {
	c, ok := r.chats[t.chatID]
	if !ok {
		if len(r.chats) >= maxChats {
			maps.DeleteFunc(r.chats, func(_ string, c *chat) bool { return len(c.tasks) == 0 })
		}
		c = &chat{revision: r.group.revision.Load()}
		r.chats[t.chatID] = c
	}
	c.title = cmp.Or(t.chatTitle, c.title)
	at, _ := slices.BinarySearchFunc(c.tasks, t, func(a, b *Task) int { return byStart(a.Snapshot(), b.Snapshot()) })
	c.tasks = slices.Insert(c.tasks, at, t)
	r.tasks[t.id] = t
	r.announceProblemsOf(t)
}

// unlink needs r.mu.
func (r *registry) unlink(t *Task) {
	delete(r.tasks, t.id)
	r.announceProblemsOf(t)
	c := r.chats[t.chatID]
	c.tasks = slices.DeleteFunc(c.tasks, func(other *Task) bool { return other == t })
}

// remove forgets a task, and reports false if that has happened before.
func (r *registry) remove(t *Task) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tasks[t.id] != t {
		return false
	}
	r.unlink(t)
	if t.state.Load().hasChip() {
		r.announce(t.chatID)
	}
	return true
}

// removeChat forgets a chat, and returns its tasks.
func (r *registry) removeChat(chatID string) []*Task {
	r.mu.Lock()
	defer r.mu.Unlock()
	c, ok := r.chats[chatID]
	if !ok {
		return nil
	}
	if count(c.tasks, (*state).hasChip) > 0 {
		r.announce(chatID)
	}
	delete(r.chats, chatID)
	for _, t := range c.tasks {
		delete(r.tasks, t.id)
		r.announceProblemsOf(t)
	}
	return c.tasks
}

// publish makes next the task's state, together with the chat's new revision.
func (r *registry) publish(t *Task, old, next *state) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t.state.Store(next)
	if !old.finished() && next.finished() {
		r.working--
		r.group.working.Add(-1)
	}
	chipChanged := old.hasChip() != next.hasChip() || next.hasChip() && old.snapshot != next.snapshot
	wakeFellDue := next.delivery.wakeDue() && !old.delivery.wakeDue()
	if r.tasks[t.id] == t && (chipChanged || wakeFellDue) {
		r.announce(t.chatID)
	}
	if old.openProblems() != next.openProblems() {
		r.announceProblems()
	}
}

// announce needs r.mu, and a chat that exists.
func (r *registry) announce(chatID string) {
	r.chats[chatID].revision = r.group.NextRevision()
	for s := range r.subscribers {
		if s.chipsChanged != nil {
			s.chipsChanged(chatID)
		}
	}
}

// announceProblems needs r.mu.
func (r *registry) announceProblems() {
	for s := range r.subscribers {
		if s.problemsChanged != nil {
			s.problemsChanged()
		}
	}
}

// announceProblemsOf is for a task that has come or gone. It needs r.mu.
func (r *registry) announceProblemsOf(t *Task) {
	if t.state.Load().hasOpenProblems() {
		r.announceProblems()
	}
}

func (r *registry) subscribe(s subscriber) (unsubscribe func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscribers[&s] = struct{}{}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.subscribers, &s)
	}
}

func (r *registry) refuseNewTasks() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
}

func (r *registry) workingElsewhere() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return int(r.group.working.Load()) - r.working
}

// title reports false if the chat has no task.
func (r *registry) title(chatID string) (title string, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c, ok := r.chats[chatID]; ok && len(c.tasks) > 0 {
		return c.title, true
	}
	return "", false
}

// find returns nil if there is no such task.
func (r *registry) find(id string) *Task {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tasks[id]
}

// findIn returns nil also for a task of another chat, or of another server by now.
func (r *registry) findIn(chatID, id string) *Task {
	t := r.find(id)
	if t == nil || t.chatID != chatID || t.state.Load().ownership == ceded {
		return nil
	}
	return t
}

func (r *registry) all() []*Task {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.tasks))
}

func (r *registry) tasksOf(chatID string) []*Task {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c, ok := r.chats[chatID]; ok {
		return slices.Clone(c.tasks)
	}
	return nil
}

func (r *registry) chatIDs() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.chats))
}

// chat returns a chat's chips at one revision.
func (r *registry) chat(chatID string) Chat {
	r.mu.Lock()
	defer r.mu.Unlock()
	c, ok := r.chats[chatID]
	if !ok {
		return Chat{ID: chatID, Revision: r.group.revision.Load()}
	}
	snapshot := Chat{ID: chatID, Title: c.title, Revision: c.revision}
	for _, t := range c.tasks {
		if s := t.state.Load(); s.hasChip() {
			snapshot.Chips = append(snapshot.Chips, s.snapshot)
		}
	}
	return snapshot
}

func count(tasks []*Task, matches func(*state) bool) (n int) {
	for _, t := range tasks {
		if matches(t.state.Load()) {
			n++
		}
	}
	return n
}
