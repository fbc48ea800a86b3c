package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/cmd/chipd/internal/setup"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/escape"
)

func (a *app) setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "setup [flags] " + strings.Join(agentNames(), "|"),
		Short: "Give an agent, such as Claude Code, chipd's tools and chips",
		Long: `Add chipd to an agent's settings for the project in this folder, and print each
change. The agent gets tools for servers, long jobs and programs that ask
questions, and the results of finished tasks go with your next prompt.

What those tools run is under the guard: a sandbox that keeps a command from the
network and from writing outside the project, and rules that ask you or refuse.
Where it can, setup copies the agent's own deny and ask rules to the guard.

The agent keeps its own shell, which the guard does not apply to.`,
		Example: `  chipd setup claude
  chipd doctor
  chipd setup claude --undo`,
	}
	flags := cmd.Flags()
	user := flags.Bool("user", false, "set the agent up for all your projects")
	keepShell := flags.Bool("keep-shell", true, "leave the agent its own shell; with =false, every command goes through chipd's tools and guard")
	dryRun := flags.Bool("dry-run", false, "say what would change, and change nothing")
	undo := flags.Bool("undo", false, "take back what setup has changed")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		agent, err := agentNamed(strings.Join(args, " "))
		if err != nil {
			return err
		}
		s, err := a.setupOf(agent, *user)
		if err != nil {
			return err
		}
		s.KeepShell = *keepShell
		if !s.User && system.SameFile(s.Project, s.Home) {
			return errors.New("this is your home folder; run setup in a project, or with --user for all of them")
		}
		if *undo {
			return undoSetup(cmd.OutOrStdout(), s, *dryRun)
		}
		return applySetup(cmd.OutOrStdout(), s, *dryRun)
	}
	return cmd
}

func agentNames() (names []string) {
	for _, agent := range setup.Agents {
		names = append(names, agent.Name)
	}
	return names
}

// agentNamed takes the program's name or the product's, as in "claude" and "claude-code".
func agentNamed(name string) (setup.Agent, error) {
	names := agentNames()
	choice := strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
	if name == "" {
		return setup.Agent{}, errors.New("name the agent: " + choice)
	}
	for _, agent := range setup.Agents {
		if strings.EqualFold(name, agent.Name) || strings.EqualFold(strings.ReplaceAll(name, "-", " "), agent.Title) {
			return agent, nil
		}
	}
	return setup.Agent{}, fmt.Errorf("name one agent, %s, not %q", choice, name)
}

func (a *app) setupOf(agent setup.Agent, user bool) (setup.Setup, error) {
	project, projectErr := os.Getwd()
	home, homeErr := os.UserHomeDir()
	stateDir, stateErr := a.stateDir()
	program, programErr := ownPath()
	s := setup.Setup{Agent: agent, User: user, Project: project, Home: home, StateDir: stateDir, Program: program}
	if a.stateDirFlag != "" {
		s.Flags = []string{"--state-dir", stateDir}
	}
	return s, errors.Join(projectErr, homeErr, stateErr, programErr)
}

// ownPath prefers the path on PATH, which is often a link that outlasts an upgrade.
func ownPath() (string, error) {
	path, err := os.Executable()
	if onPath, lookErr := exec.LookPath("chipd"); lookErr == nil && system.SameFile(onPath, path) {
		return onPath, nil
	}
	return path, err
}

func scopeOf(s setup.Setup) string {
	if s.User {
		return "all your projects"
	}
	return escape.Line(s.Project)
}

func applySetup(out io.Writer, s setup.Setup, dryRun bool) error {
	if strings.Contains(s.Program, "go-build") && filepath.Base(s.Program) == "chipd" {
		return errors.New(`"go run" deletes its program, which the agent must find later; use "go install ./cmd/chipd"`)
	}
	report, err := s.Apply(dryRun)
	if err != nil {
		return err
	}
	heading := "Set up %s for %s.\n"
	switch {
	case len(report.Changes) == 0:
		heading = "%s is set up for %s already.\n"
	case dryRun:
		heading = "This would set up %s for %s. Nothing was changed.\n"
	}
	steps := report.Steps
	if len(report.Changes) > 0 {
		steps = append(steps, "Restart "+s.Agent.Title+" if it is running.")
	}
	if len(report.Changes) > 0 && !s.User && s.Agent.Name != "claude" { // which has files for that
		steps = append(steps, "Keep these settings out of commits: they name chipd's path on this machine.")
	}
	var costs []string
	if !s.KeepShell {
		costs = s.Agent.Costs
	}
	if s.User {
		steps = append(steps, "Run setup without --user in each project that denies commands of its own.")
	}
	notCarried := "The guard cannot apply these settings of the agent's:"
	if report.Asks {
		notCarried = "The guard cannot apply these settings of the agent's, so it asks before every command:"
	}
	_, err = fmt.Fprint(out, fmt.Sprintf(heading, s.Agent.Title, scopeOf(s)), describeChanges(report.Changes),
		section("Without its own shell:", costs), section(notCarried, report.NotCarried), section("Left for you:", steps))
	return err
}

func undoSetup(out io.Writer, s setup.Setup, dryRun bool) error {
	report, err := s.Undo(dryRun)
	if err != nil {
		return err
	}
	heading := "Undid the setup of %s for %s.\n"
	switch {
	case len(report.Changes) == 0:
		heading = "There is no setup of %s for %s to undo.\n"
	case dryRun:
		heading = "This would undo the setup of %s for %s. Nothing was changed.\n"
	}
	if len(report.Remains) > 0 {
		heading = "There is no record of a setup of %s for %s. Remove chipd's entry by hand, with those of these settings that are not your own.\n"
	}
	_, err = fmt.Fprint(out, fmt.Sprintf(heading, s.Agent.Title, scopeOf(s)), describeChanges(append(report.Changes, report.Remains...)))
	return err
}

// describeChanges gives a section for each file of settings, and then a line for each file that comes or goes as a whole.
func describeChanges(changes []setup.Change) (text string) {
	var added, deleted []string
	for _, change := range changes {
		lines := append(describeEdits("- ", change.TakenBack), describeEdits("+ ", change.Made)...)
		switch {
		case change.Deleted:
			deleted = append(deleted, change.Path)
		case change.Created && slices.ContainsFunc(change.Made, settings.Edit.IsWhole):
			added = append(added, change.Path)
		case change.Created:
			text += section(change.Path+" (new)", lines)
		default:
			text += section(change.Path, lines)
		}
	}
	return text + section("New files of chipd's own:", added) + section("Files deleted:", deleted)
}

// describeEdits gives a line for each edit, but one for the words that are added to the same list.
func describeEdits(sign string, edits []settings.Edit) (lines []string) {
	for i, edit := range edits {
		if edit.IsWhole() {
			return []string{sign + "chipd's own text"}
		}
		_, isWord := edit.Value.(string)
		if isWord && edit.Item && i > 0 && edits[i-1].Path == edit.Path {
			lines[len(lines)-1] += ", " + settings.Encode(edit.Value)
			continue
		}
		lines = append(lines, sign+edit.Path+": "+settings.Encode(edit.Value))
	}
	return lines
}

// section is "" without lines.
func section(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	shown := []string{escape.Line(heading)}
	for _, line := range lines {
		shown = append(shown, escape.Line(line))
	}
	return "\n" + strings.Join(shown, "\n  ") + "\n"
}
