package tasks

import (
	"slices"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/pty"
)

// SandboxReport returns what the task has met in its sandbox so far, masked.
// While it works, that reads a few files; later it is the outcome's.
func (t *Task) SandboxReport() sandbox.Report {
	if p, working := t.state.Load().process(); working {
		if report, ok := t.output.maskReport(p.terminal.SandboxReport()); ok {
			return report
		}
		t.await(nil, (*state).finished) // the outcome follows the end of the output at once
	}
	if outcome := t.Snapshot().Outcome; outcome != nil {
		return outcome.Sandbox
	}
	return sandbox.Report{}
}

// maskReport reports false if the output has finished, and so knows no secrets any more.
func (o *output) maskReport(report sandbox.Report) (masked sandbox.Report, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.live == nil {
		return masked, false
	}
	mask := o.live.secrets.masker.Text
	for _, refusal := range report.Blocked {
		masked.Blocked = append(masked.Blocked, sandbox.Refusal{Kind: refusal.Kind, Target: mask(refusal.Target), Need: mask(refusal.Need)})
	}
	for _, need := range report.Needs {
		masked.Needs = append(masked.Needs, mask(need))
	}
	for _, path := range report.Changed {
		masked.Changed = append(masked.Changed, mask(path))
	}
	return masked, true
}

// Daemon is a process that a finished task has left running in its sandbox.
type Daemon = pty.Daemon

// Daemons returns those of a chat, the oldest first. They end when it closes.
func (m *Manager) Daemons(chatID string) []Daemon { return m.terminals.Daemons(chatID) }

// Confine gives a task that is yet to be launched its Spec's Sandbox and Grants,
// and its Snapshot's AllowedBy.
func (t *Task) Confine(profile *sandbox.Profile, grants []string, allowedBy string) {
	t.update(func(s *state) {
		s.allowedBy = allowedBy
		s.changeSpec(func(spec *Spec) { spec.Sandbox, spec.Grants = profile, grants })
	})
}

// Confinement tells whether the task's processes run in a sandbox, and what they were granted beyond that.
func (t *Task) Confinement() (sandboxed bool, grants []string) {
	p, ok := t.state.Load().process()
	if !ok {
		return false, nil
	}
	return p.spec.Sandbox != nil, slices.Clone(p.spec.Grants)
}
