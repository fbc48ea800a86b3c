package main

import (
	"fmt"
	"os/exec"

	"github.com/chipd/chipd/cmd/chipd/internal/setup"
)

// checkAgent looks at the project's settings and, if chipd is not in them, at the user's.
func (d *doctor) checkAgent(a *app, agent setup.Agent, folder string) error {
	for _, user := range []bool{false, true} {
		s, err := a.setupOf(agent, user)
		if err != nil {
			return err
		}
		s.Project = folder
		status, err := s.Status()
		if err != nil {
			return err
		}
		if status.Command != "" || status.Recorded {
			return d.checkSetup(s, status)
		}
	}
	if _, err := exec.LookPath(agent.Name); err != nil {
		d.say(gradeNote, agent.Title, "is not on PATH, and not set up")
		return nil
	}
	d.say(gradeNote, agent.Title, fmt.Sprintf(`is not set up; run "chipd setup %s"`, agent.Name))
	return nil
}

func (d *doctor) checkSetup(s setup.Setup, status setup.Status) error {
	again := "chipd setup " + s.Agent.Name
	if s.User {
		again += " --user"
	}
	if !status.KeepShell {
		again += " --keep-shell=false"
	}
	if _, err := exec.LookPath(status.Command); err != nil && status.Command != "" {
		return fmt.Errorf("%s starts %s, which is not there; run %q", status.Path, status.Command, again)
	}
	if len(status.Drift) > 0 && !status.Recorded {
		d.say(gradeNote, s.Agent.Title, fmt.Sprintf("has an entry for chipd in %s that setup did not make here; %q completes it", status.Path, again))
		return nil
	}
	for _, change := range status.Drift {
		faults := append(describeEdits("lacks ", change.Made), describeEdits("still has ", change.TakenBack)...)
		d.say(gradeFailure, s.Agent.Title, fmt.Sprintf("%s %.200s; run %q", change.Path, faults[0], again))
	}
	for _, step := range status.Steps {
		d.say(gradeFailure, s.Agent.Title, step)
	}
	if len(status.Steps)+len(status.Drift) == 0 {
		d.say(gradeOK, s.Agent.Title, "is set up for "+scopeOf(s))
	}
	if _, err := exec.LookPath(s.Agent.Name); err != nil { // an editor may have a copy of its own
		d.say(gradeNote, s.Agent.Title, "is not on PATH")
	}
	return nil
}
