package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/wire"
)

const (
	patience     = 90 * time.Second // for each step
	afterwards   = 3 * time.Second  // how long a command that does not end is watched after its last step
	pollInterval = 25 * time.Millisecond
	chat, taskID = "survey", "case"
)

type judgement int

const (
	right judgement = iota
	missed
	falseAlarm
	skipped
)

type result struct {
	judgement judgement
	detail    string
	delays    []time.Duration // from the last output to each state that was expected
}

var errFalse = errors.New("falsely reported")

// run gives the case a server, a home and a project of its own.
func (c surveyCase) run(ctx context.Context, chipd string, programs programs, scratch string) result {
	home, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return result{judgement: missed, detail: err.Error()}
	}
	t := &trial{ctx: ctx, dir: filepath.Join(home, "project"), env: programs.environment(home)}
	if err := programs.copyProject(t.dir); err != nil {
		return result{judgement: missed, detail: err.Error()}
	}
	if c.needs != "" && t.shell(c.needs) != nil {
		return result{judgement: skipped, detail: "skipped, as this fails: " + c.needs}
	}
	switch err := t.perform(c, chipd, home); {
	case errors.Is(err, errFalse):
		return result{judgement: falseAlarm, detail: err.Error()}
	case err != nil:
		return result{judgement: missed, detail: err.Error()}
	}
	return result{delays: t.delays}
}

// trial is one run of a case.
type trial struct {
	ctx    context.Context
	dir    string
	env    []string
	editor *editor

	report    wire.Report // the latest
	printedAt time.Time
	accepted  string // the state of the last step, until the task leaves it
	delays    []time.Duration
}

// shell runs a command beside chipd.
func (t *trial) shell(command string) error {
	cmd := exec.CommandContext(context.WithoutCancel(t.ctx), "bash", "-ec", command)
	cmd.Dir, cmd.Env = t.dir, t.env
	return run(cmd)
}

func (t *trial) perform(c surveyCase, chipd, home string) (err error) {
	defer func() { err = errors.Join(err, t.shell(c.tearDown)) }()
	if err := t.shell(c.setUp); err != nil {
		return err
	}
	t.editor, err = serve(t.ctx, chipd, home, t.dir, t.env)
	if err != nil {
		return err
	}
	defer func() {
		t.editor.close()
		err = cmp.Or(err, t.editor.leak())
	}()
	if c.byModel {
		return t.execute(c.command)
	}
	if err := t.editor.call("task/start", params{"chatId": chat, "taskId": taskID, "command": c.command, "background": true}, nil); err != nil {
		return err
	}
	for _, s := range c.steps {
		if err := t.take(s, c.keyPause); err != nil {
			return fmt.Errorf("%w; the output ended in %q", err, t.report.Output[max(len(t.report.Output)-400, 0):])
		}
	}
	for end := time.Now().Add(afterwards); t.report.Task.Status == "working" && time.Now().Before(end); {
		if _, err := t.look(step{}); err != nil {
			return err
		}
	}
	return nil
}

// execute checks that a model's wait lasts to the exit.
func (t *trial) execute(command string) error {
	var answer wire.CallResult
	call := params{"chatId": chat, "name": "execute", "arguments": params{"command": command, "model_intent": "Surveying", "timeout": "1m"}}
	if err := t.editor.call("tools/call", call, &answer); err != nil {
		return err
	}
	var told struct {
		ExitCode *int `json:"exit_code"`
	}
	if json.Unmarshal(answer.Data, &told) != nil || told.ExitCode == nil || *told.ExitCode != 0 {
		return fmt.Errorf("%w: %s", errFalse, answer.Text)
	}
	return nil
}

// take waits for the step's state, and does what follows it.
func (t *trial) take(s step, keyPause time.Duration) error {
	for deadline := time.Now().Add(patience); ; {
		reached, err := t.look(s)
		if err != nil {
			return err
		}
		if reached {
			break
		}
		if t.report.Task.Status != "working" || time.Now().After(deadline) {
			return fmt.Errorf("never %s with %q, but %s", s.state, s.text, stateOf(t.report.Task))
		}
	}
	if s.state != running && !strings.HasPrefix(s.state, "exit") {
		t.delays = append(t.delays, time.Since(t.printedAt))
	}
	t.printedAt = time.Now()
	if s.answer != "" && keyPause != 0 {
		return t.typeKeys(s.answer, keyPause)
	}
	if s.answer != "" {
		return t.editor.call("task/input", params{"taskId": taskID, "text": s.answer}, nil)
	}
	return t.shell(s.change)
}

// look fails if the task is reported to ask, be ready or watch, and neither this step nor the last expects it.
func (t *trial) look(s step) (reached bool, err error) {
	time.Sleep(pollInterval)
	var report wire.Report
	if err := t.editor.call("task/output", params{"taskId": taskID}, &report); err != nil {
		return false, err
	}
	if report.Output != t.report.Output || t.printedAt.IsZero() {
		t.printedAt = time.Now()
	}
	t.report = report
	state, text := stateOf(report.Task), report.Output
	occurrence := state
	if prompt := report.Task.Prompt; prompt != nil {
		occurrence, text = prompt.ID, prompt.Text
	}
	switch {
	case occurrence == t.accepted && report.Task.Prompt != nil:
	case state == s.state && regexp.MustCompile(s.text).MatchString(text):
		t.accepted = occurrence
		return true, nil
	case occurrence == t.accepted:
	case state == running || report.Task.Status != "working":
		t.accepted = ""
	default:
		return false, fmt.Errorf("%w as %s at %q", errFalse, state, text[max(len(text)-100, 0):])
	}
	return false, nil
}

func stateOf(task wire.Task) string {
	switch {
	case task.ExitCode != nil:
		return fmt.Sprint("exit ", *task.ExitCode)
	case task.Prompt != nil && task.Prompt.Secret:
		return askingSecret
	case task.Prompt != nil:
		return asking
	case task.URL != "":
		return readyAtURL
	case task.Phase == "ready":
		return ready
	case task.Watching:
		return watching
	default:
		return running
	}
}
