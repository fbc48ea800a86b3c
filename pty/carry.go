package pty

import (
	"maps"
	"slices"

	"github.com/chipd/chipd/internal/shell"
	"github.com/chipd/chipd/pty/internal/dialect"
)

// Changes are what a command has done to its shell.
type Changes = dialect.Changes

// Variables returns those among the bindings that are set, exported or not, as "NAME=value".
func Variables(bindings shell.Bindings) []string { return dialect.Variables(bindings) }

// Carried returns the changes to a shell that was started with Carry and has exited by
// itself, without what it keeps for itself, such as PWD and SHLVL. It is false for any other,
// and for one that replaced itself by exec or is not a POSIX shell. It works after Close too.
func (t *Terminal) Carried() (changes Changes, ok bool) {
	exit := t.Exit()
	if t.carrier == nil || exit == nil || exit.Signal != "" {
		return Changes{}, false
	}
	changes, ok = t.carrier.changes()
	if t.box != nil {
		maps.DeleteFunc(changes.Bindings, func(b shell.Binding, value *string) bool {
			return value != nil && slices.Contains(t.box.Variables, b.Name+"="+*value)
		})
	}
	return changes, ok
}
