package tasks

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/shell"
	"github.com/chipd/chipd/pty"
)

// The limits on a chat's carried variables and functions. A change beyond them is
// not carried, since the system would refuse every later command.
const (
	maxCarriedVariable = 127 << 10
	maxCarriedBytes    = 512 << 10
	// maxFormerValues is how many values stay masked after their variables have changed.
	maxFormerValues = 64
	// maxStoredNames is how many variables are named if they are lost, each in at most maxNameBytes.
	maxStoredNames, maxNameBytes = 64, 100
)

// Carry says what a foreground command that exits by itself leaves to the later
// ones of its chat, unless one of those has been started by then.
type Carry int

// The ways of carrying over.
const (
	CarryNothing   Carry = iota // nor does it get anything
	CarryVariables              // and functions
	CarryAll                    // also the directory
)

// Carried is what a chat's commands have left. Nothing in it ever changes.
type Carried struct {
	Dir    string // empty for the chat's first
	OldDir string // where "cd -" goes; empty for nowhere

	All shell.Bindings // the variables go over the client's
	// Unconfined is All without what sandboxed commands have left, since a
	// variable or a function can make any command run their code.
	Unconfined shell.Bindings

	commands int                // how many the chat has been asked to start
	given    map[string]*string // the client's values of the variables, before they were first changed
	former   []string           // entries that All once had
	lost     []string           // the names of those that went with an earlier server, until they are taken
	at       time.Time
}

// storedCarry is the part of Carried that outlives the server. It has no values.
type storedCarry struct {
	dir, oldDir string
	variables   []string
}

// Carried returns what the chat's next command would start with. The directories
// outlive the server, and the rest does not.
func (m *Manager) Carried(chatID string) Carried { return m.changeCarried(chatID, func(*Carried) {}) }

// CarryOn is Carried for a command that is about to start, and is for its Spec. What the
// chat's working commands change is no longer carried over, since this one cannot see it.
func (m *Manager) CarryOn(chatID string) Carried {
	return m.changeCarried(chatID, func(c *Carried) { c.commands++ })
}

// ResetDir takes the chat back to its first directory.
func (m *Manager) ResetDir(chatID string) {
	m.changeCarried(chatID, func(c *Carried) { c.Dir, c.OldDir, c.at = "", "", time.Now() })
}

// TakeLostVariables returns, once, the names of the exported variables that the chat carried under an earlier server.
func (m *Manager) TakeLostVariables(chatID string) (names []string) {
	m.changeCarried(chatID, func(c *Carried) { names, c.lost = c.lost, nil })
	return names
}

// changeCarried returns the result. It does nothing to a chat that has never had a task.
func (m *Manager) changeCarried(chatID string, change func(*Carried)) Carried {
	r := m.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	c, ok := r.chats[chatID]
	if !ok {
		return Carried{}
	}
	change(&c.carried)
	return c.carried
}

// bindings returns what the task's shell is to be given; nil if it is no part of carrying over.
func (s Spec) bindings() shell.Bindings {
	carried := s.Carried.Unconfined
	if s.Sandbox != nil {
		carried = s.Carried.All
	}
	switch {
	case s.Carry == CarryNothing:
		return nil
	case carried == nil:
		return shell.Bindings{}
	}
	return carried
}

// toMask adds to the task's environment all that its chat carries or has carried,
// which is secret whether or not this command gets it.
func (t *Task) toMask(env []string) []string {
	carried := t.manager.Carried(t.chatID)
	return slices.Concat(carried.former, pty.Variables(carried.All), env)
}

// carryOver applies what the shell of a task that has exited changed to its chat. It
// reports whether there were changes that came too late.
func (r *runner) carryOver() (late bool) {
	if r.spec.Carry == CarryNothing || r.task.Snapshot().Backgrounded {
		return false
	}
	changes, ok := r.terminal.Carried()
	if !ok {
		return false
	}
	moves := r.spec.Carry == CarryAll && changes.Dir != r.spec.Dir
	registry := r.task.manager.registry
	r.task.manager.changeCarried(r.task.chatID, func(c *Carried) {
		if c.commands != r.spec.Carried.commands || registry.tasks[r.task.id] != r.task {
			late = moves || len(changes.Bindings) > 0
			return
		}
		if moves {
			c.Dir = changes.Dir
		}
		if r.spec.Carry == CarryAll {
			c.OldDir = cmp.Or(changes.OldDir, c.OldDir)
		}
		c.at = time.Now()
		c.bind(changes.Bindings, r.spec)
	})
	return late
}

// bind changes copies, since earlier values of c may be in use.
func (c *Carried) bind(changes shell.Bindings, by Spec) {
	if len(changes) == 0 {
		return
	}
	replaced, given := shell.Bindings{}, map[string]*string{}
	for binding := range changes {
		replaced[binding] = c.All[binding]
	}
	for name := range changes.Exported() {
		given[name] = nil
	}
	for _, entry := range by.Env {
		name, value, _ := strings.Cut(entry, "=")
		if _, changed := given[name]; changed {
			given[name] = &value
		}
	}
	maps.Copy(given, c.given)
	former := slices.Concat(c.former, pty.Variables(replaced))
	c.All, c.given, c.former = with(c.All, changes), given, former[max(len(former)-maxFormerValues, 0):]
	if by.Sandbox == nil {
		c.Unconfined = with(c.Unconfined, changes)
	}
}

// with returns a copy that has the changes that fit, exported variables first.
func with(bindings, changes shell.Bindings) shell.Bindings {
	result, total := make(shell.Bindings, len(bindings)), 0
	size := func(b shell.Binding, value *string) int { return len(b.Name) + len(*cmp.Or(value, new(""))) }
	for binding, value := range bindings {
		result[binding], total = value, total+size(binding, value)
	}
	byName := func(a, b shell.Binding) int {
		return cmp.Or(cmp.Compare(a.Shell, b.Shell), cmp.Compare(a.Name, b.Name))
	}
	for _, binding := range slices.SortedFunc(maps.Keys(changes), byName) {
		growth := size(binding, changes[binding])
		if old, had := result[binding]; had {
			growth -= size(binding, old)
		}
		if size(binding, changes[binding]) <= maxCarriedVariable && total+growth <= maxCarriedBytes {
			result[binding], total = changes[binding], total+growth
		}
	}
	return result
}

// stored names only the variables that are not as the client gives them.
func (c Carried) stored() *storedCarry {
	names := slices.Clone(c.lost)
	for name, value := range c.All.Exported() {
		if given := c.given[name]; (given == nil) != (value == nil) || given != nil && *given != *value {
			names = append(names, name[:min(len(name), maxNameBytes)])
		}
	}
	slices.Sort(names)
	return &storedCarry{c.Dir, c.OldDir, names[:min(len(names), maxStoredNames)]}
}

// restore takes over what a stored task says, if that is the latest word on it.
func (c *Carried) restore(end finished) {
	if end.carry != nil && end.outcome.EndedAt.After(c.at) {
		c.Dir, c.OldDir, c.lost, c.at = end.carry.dir, end.carry.oldDir, end.carry.variables, end.outcome.EndedAt
	}
}
