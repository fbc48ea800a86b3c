package tasks

import (
	"fmt"
	"slices"
	"time"

	"github.com/chipd/chipd/pty"
)

// Launch runs a task from Create, with a shell and variables that may have
// taken time to find and that replace its Spec's. It blocks until the shell is
// executing. A task that has been cancelled or launched meanwhile is left as it
// is. After an error there is no such task, and its reading needs no Done.
func (t *Task) Launch(shell string, env []string) error {
	t.setEnvironment(shell, env)
	spec, ok := t.beginLaunch()
	if !ok {
		return nil
	}
	if err := t.launch(spec); err != nil {
		t.update(func(s *state) { s.stage = created{&spec} })
		t.Discard()
		return err
	}
	return nil
}

// setEnvironment gives a created task its shell and variables, whose secrets it masks from then on.
func (t *Task) setEnvironment(shell string, env []string) {
	stage, is := t.state.Load().stage.(created)
	if is && !slices.Equal(env, stage.spec.Env) {
		command, intent, ok := t.output.setEnvironment(t.toMask(env), stage.spec)
		if ok {
			t.update(func(s *state) { s.command, s.intent = command, intent })
		}
	}
	t.changeSpec(func(spec *Spec) { spec.Shell, spec.Env = shell, env })
}

// changeSpec does nothing unless the task is in the stage created.
func (t *Task) changeSpec(change func(*Spec)) {
	t.update(func(s *state) {
		if stage, is := s.stage.(created); is {
			spec := *stage.spec
			change(&spec)
			s.stage = created{&spec}
		}
	})
}

// launch takes a task from launching to running. After an error it is still launching.
func (t *Task) launch(spec Spec) error {
	script, _ := withoutAmpersand(spec.Command)
	startedAt := time.Now()
	term, err := t.manager.starter.terminals.Start(pty.Command{
		Shell: spec.Shell, Script: script, Dir: spec.Dir, Env: spec.Env, Cols: spec.Cols, Rows: spec.Rows, Grace: spec.Grace,
		Pipes: spec.Pipes, Carry: spec.Carry != CarryNothing && !spec.Background, Sandbox: spec.Sandbox,
	}, t.sink)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrLaunch, err)
	}
	r := newRunner(t, term, spec)
	if spec.Timeout > 0 {
		r.deadline = startedAt.Add(spec.Timeout)
	}
	t.endLaunch(r, startedAt)
	t.manager.registry.closeRepeatedProblems(t)
	return nil
}

// beginLaunch gives the caller the sole right to launch the task, if it is still to be.
func (t *Task) beginLaunch() (spec Spec, ok bool) {
	t.update(func(s *state) {
		if stage, is := s.stage.(created); is {
			spec, ok = *stage.spec, true
			s.stage = launching{}
		}
	})
	return spec, ok
}

// endLaunch stores and lists the task, and leaves it to its runner.
func (t *Task) endLaunch(r *runner, startedAt time.Time) {
	t.update(func(s *state) {
		stopFor := s.stage.(launching).stopFor
		s.pid, s.startedAt = r.terminal.PID(), startedAt.Round(0)
		s.stage = running{process: process{terminal: r.terminal, spec: &r.spec, problems: r.problems}, ready: r.inheritedReady}
		s.derive()
		s.asLaunched = new(s.snapshot)
		if stopFor != "" {
			s.beginStop(stopFor)
		}
	})
	t.trimChat()
	go r.run()
}

// Discard undoes Create, in place of Launch, for a task that cannot be launched.
// There is then no such task, and its reading needs no Done.
func (t *Task) Discard() {
	t.manager.registry.remove(t)
	t.deleteRecord()
	t.Cancel()
	t.deleteFiles()
}

func (s *state) finishUnlaunched(reason Reason) {
	s.stage = finished{outcome: &Outcome{Reason: reason, NeverRan: true, EndedAt: time.Now().Round(0)}}
}

// endUnlaunched does for a task that has finished without a process what a
// runner does for the others.
func (t *Task) endUnlaunched() {
	t.output.finish(0)
	t.trimChat()
	t.manager.registry.live.Done()
}
