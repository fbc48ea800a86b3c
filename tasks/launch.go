package tasks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/shell"
	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/redact"
)

// Launch runs a task from Create, with a shell and variables that may have
// taken time to find and that replace its Spec's. It blocks until the shell is
// executing. A task that has been cancelled or launched meanwhile is left as it
// is. After an error there is no such task, and its reading needs no Done.
func (t *Task) Launch(shellPath string, env []string) error {
	t.setEnvironment(shellPath, env)
	spec := t.beginLaunch()
	if spec == nil {
		return nil
	}
	err := t.launch(*spec)
	if err != nil {
		t.Discard()
	}
	return err
}

// setEnvironment gives a created task its shell and variables, whose secrets it masks from then on.
func (t *Task) setEnvironment(shellPath string, env []string) {
	stage, is := t.state.Load().stage.(created)
	if is && !slices.Equal(env, stage.spec.Env) {
		command, intent, ok := t.output.setEnvironment(t.toMask(env), stage.spec)
		if ok {
			t.update(func(s *state) { s.command, s.intent = command, intent })
		}
	}
	t.update(func(s *state) { s.changeSpec(func(spec *Spec) { spec.Shell, spec.Env = shellPath, env }) })
}

// launch takes a task from launching to running. After an error it is still launching.
func (t *Task) launch(spec Spec) error {
	script, _ := withoutAmpersand(spec.Command)
	exec, err := t.openExec(spec)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrLaunch, err)
	}
	startedAt := time.Now()
	term, err := t.manager.terminals.Start(pty.Command{
		Shell: spec.Shell, Script: script, Dir: spec.Dir, Env: spec.Env, Cols: spec.Cols, Rows: spec.Rows, Grace: spec.Grace,
		Umask: spec.Umask, Pipes: spec.Pipes, Carry: spec.Carry != CarryNothing && !spec.Background, Sandbox: spec.Sandbox, Chat: spec.ChatID,
		Bindings: spec.bindings(), IsSecret: redact.IsSecretName, Learn: t.output.learn,
		Exec: exec,
	}, t.sink)
	if err != nil {
		if exec != nil {
			exec.Copy.Close()
		}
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

// beginLaunch returns nil unless the task is still to be launched, which the caller then must do.
func (t *Task) beginLaunch() (spec *Spec) {
	t.update(func(s *state) { spec = s.beginLaunch(false) })
	return spec
}

// endLaunch stores and lists the task, and leaves it to its runner.
func (t *Task) endLaunch(r *runner, startedAt time.Time) {
	first := running{process: process{terminal: r.terminal, spec: &r.spec, problems: r.problems}, guess: r.monitor.guesser.State}
	t.update(func(s *state) {
		s.pid, s.startedAt = r.terminal.PID(), startedAt.Round(0)
		s.endLaunch(first)
	})
	t.trimChat()
	go r.run()
}

// Discard undoes Create, in place of Launch, for a task that cannot be launched.
// There is then no such task, and its reading needs no Done.
func (t *Task) Discard() {
	t.manager.registry.remove(t)
	t.deleteRecord()
	t.update(func(s *state) { s.neverRun(Outcome{Reason: ReasonCancelled}) })
	t.deleteFiles()
}

// withoutAmpersand removes the & operator that ends a command, if there is one.
// A & that is quoted, escaped, or in a comment or here-document is none.
func withoutAmpersand(command string) (script string, found bool) {
	if !strings.Contains(command, "&") {
		return command, false
	}
	file, err := shell.Parse(command)
	if err != nil {
		return withoutPlainAmpersand(command)
	}
	if len(file.Stmts) == 0 {
		return command, false
	}
	last := file.Stmts[len(file.Stmts)-1]
	at := int(last.Semicolon.Offset())
	if !last.Background || at >= len(command) || command[at] != '&' {
		return command, false
	}
	return command[:at] + " " + command[at+1:], true
}

// withoutPlainAmpersand is for the few commands that bash takes and the parser
// does not. It leaves alone whatever could be a comment or a here-document.
func withoutPlainAmpersand(command string) (script string, found bool) {
	script, found = strings.CutSuffix(strings.TrimRight(command, " \t\n"), "&")
	lastLine := script[strings.LastIndexByte(script, '\n')+1:]
	if !found || strings.TrimSpace(lastLine) == "" || strings.ContainsAny(lastLine[len(lastLine)-1:], `&|;<>\`) ||
		strings.Contains(lastLine, "#") || strings.Contains(script, "<<") {
		return command, false
	}
	return script, true
}
