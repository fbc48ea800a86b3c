package tasks

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// The limits on a chat's carried variables. A change beyond them is not carried,
// since the system would refuse every later command.
const (
	maxCarriedVariable = 127 << 10
	maxCarriedBytes    = 512 << 10
	// maxFormerValues is how many values stay masked after their variables have changed.
	maxFormerValues = 64
)

// Carry says what a foreground command that exits by itself leaves to the later
// ones of its chat.
type Carry int

// The ways of carrying over.
const (
	CarryNothing Carry = iota
	CarryVariables
	CarryAll // also the directory
)

// Carried is what a chat's commands have left. Nothing in it ever changes.
type Carried struct {
	Dir string             // empty for the chat's first
	Env map[string]*string // to go over the client's variables; nil unsets
	// Unconfined is Env without what sandboxed commands have left, since a
	// variable can make any command run their code.
	Unconfined map[string]*string

	former []string // entries that Env once had
	dirAt  time.Time
}

// Carried returns what the chat's next command is to start with. The directory
// outlives the server, and the variables do not.
func (m *Manager) Carried(chatID string) Carried { return m.registry.carried(chatID) }

// ResetDir takes the chat back to its first directory.
func (m *Manager) ResetDir(chatID string) {
	m.registry.changeCarried(chatID, nil, func(c *Carried) { c.Dir = "" })
}

// toMask adds to the task's environment all that its chat carries or has carried,
// which is secret whether or not this command gets it.
func (t *Task) toMask(env []string) []string {
	carried := t.manager.Carried(t.chatID)
	entries := slices.Clone(carried.former)
	for name, value := range carried.Env {
		if value != nil {
			entries = append(entries, name+"="+*value)
		}
	}
	return append(entries, env...)
}

// carryOver applies what the shell of a task that has exited changed to its chat.
func (r *runner) carryOver() {
	if r.spec.Carry == CarryNothing || r.task.Snapshot().Backgrounded {
		return
	}
	dir, env, ok := r.terminal.Carried()
	if !ok {
		return
	}
	changes := changedVariables(r.spec.Env, env)
	r.task.manager.registry.changeCarried(r.task.chatID, r.task, func(c *Carried) {
		if r.spec.Carry == CarryAll && dir != r.spec.Dir {
			c.Dir = dir
		}
		c.setVariables(changes)
		if r.spec.Sandbox == nil {
			unconfined := Carried{Env: c.Unconfined}
			unconfined.setVariables(changes)
			c.Unconfined = unconfined.Env
		}
	})
}

func (r *registry) carried(chatID string) Carried {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c, ok := r.chats[chatID]; ok {
		return c.carried
	}
	return Carried{}
}

// changeCarried does nothing for a task, if one is given, whose chat has been closed.
func (r *registry) changeCarried(chatID string, by *Task, change func(*Carried)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c, ok := r.chats[chatID]
	if ok && (by == nil || r.tasks[by.id] == by) {
		change(&c.carried)
		c.carried.dirAt = time.Now()
	}
}

// restoreDir takes the directory from a stored task, if that is the latest word on it.
func (c *Carried) restoreDir(end finished) {
	if end.chatDir != nil && end.outcome.EndedAt.After(c.dirAt) {
		c.Dir, c.dirAt = *end.chatDir, end.outcome.EndedAt
	}
}

// bookkeeping are the variables that a shell or its terminal keeps for itself,
// and that are missing from its report without having been unset.
var bookkeeping = []string{"_", "SHLVL", "PWD", "OLDPWD", "SHELLOPTS", "BASHOPTS", "GPG_TTY", "COLUMNS", "LINES", "PS1", "PS2"}

func changedVariables(before, after []string) map[string]*string {
	was, is := byName(before), byName(after)
	changes := map[string]*string{}
	for name, value := range is {
		if old, had := was[name]; !had || old != value {
			changes[name] = &value
		}
	}
	for name := range was {
		if _, kept := is[name]; !kept && !slices.Contains(bookkeeping, name) {
			changes[name] = nil
		}
	}
	return changes
}

func byName(env []string) map[string]string {
	values := make(map[string]string, len(env))
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	return values
}

// setVariables changes copies, since earlier values of c may be in use.
func (c *Carried) setVariables(changes map[string]*string) {
	if len(changes) == 0 {
		return
	}
	env, former := map[string]*string{}, slices.Clone(c.former)
	maps.Copy(env, c.Env)
	total := 0
	for name, value := range env {
		total += entrySize(name, value)
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		old, had := env[name]
		size, growth := entrySize(name, changes[name]), entrySize(name, changes[name])
		if had {
			growth -= entrySize(name, old)
		}
		if size > maxCarriedVariable || total+growth > maxCarriedBytes {
			continue
		}
		if old != nil {
			former = append(former, name+"="+*old)
		}
		env[name] = changes[name]
		total += growth
	}
	c.Env, c.former = env, former[max(len(former)-maxFormerValues, 0):]
}

func entrySize(name string, value *string) int {
	if value == nil {
		return len(name)
	}
	return len(name) + len(*value)
}
