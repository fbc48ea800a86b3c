package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/cmd/chipd/internal/setup"
	"github.com/chipd/chipd/internal/atomicfile"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/fault"
	"github.com/chipd/chipd/internal/policy"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/internal/wire"
)

// trialWaitMs is how long a trial command may take.
const trialWaitMs = 10_000

// trialBytes is how much a folder must have room for.
const trialBytes = 1 << 20

// The grades of a finding. Only a failure changes the exit status.
const (
	gradeOK      = "ok"
	gradeNote    = "note"
	gradeFailure = "FAIL"
)

// doctor prints each finding as it is made.
type doctor struct {
	out    io.Writer
	failed bool
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check chipd and the agents' settings, and say what is left to do",
		Long: `Check that commands run, and check the state folder, the host, the sandbox, the
guard's rules and each agent's settings. A line with FAIL says what is wrong or
left for you to do, and makes the exit status 1.`,
		Args: cobra.NoArgs,
	}
	workspaceFlag(cmd, "this one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		site, err := a.existingSiteOf(cmd)
		if err != nil {
			return err
		}
		h, folder := site.host, site.guest.Dir
		d := &doctor{out: cmd.OutOrStdout()}
		d.say(gradeOK, "chipd", h.Version)
		d.check("commands", d.tryCommands(cmd.Context(), folder))
		d.check("state", d.tryStateDir(h.StateDir))
		d.check("host", d.tryHost(cmd.Context(), site))
		d.checkSandbox(folder)
		d.checkRules(folder)
		for _, agent := range setup.Agents {
			d.check(agent.Title, d.checkAgent(a, agent, folder))
		}
		if d.failed {
			a.status = 1
		}
		return nil
	}
	return cmd
}

func (d *doctor) say(grade, subject, finding string) {
	d.failed = d.failed || grade == gradeFailure
	fmt.Fprintf(d.out, "%-5s %-12s %s\n", grade, subject, escape.Line(finding))
}

func (d *doctor) check(subject string, err error) {
	if err != nil {
		d.say(gradeFailure, subject, err.Error())
	}
}

// tryCommands uses a server and a state folder of its own.
func (d *doctor) tryCommands(ctx context.Context, folder string) error {
	stateDir, err := os.MkdirTemp("", "chipd-doctor")
	if err == nil {
		defer os.RemoveAll(stateDir)
		err = tryWriting(stateDir)
	}
	if err != nil {
		return fmt.Errorf("%w; %s", err, remedy(err, "TMPDIR"))
	}
	link := host.Host{StateDir: stateDir}.Lone(folder)
	defer link.Close()
	server, err := client.Open(ctx, link, client.Config{Workspace: folder})
	if err != nil {
		return err
	}
	defer server.Close()
	run := func(command string) (report wire.Report, err error) {
		err = server.Call(ctx, "task/start", wire.StartParams{ChatID: "doctor", Command: command, WaitMs: new(int64(trialWaitMs))}, &report)
		return report, err
	}
	report, err := run("echo hello")
	if err != nil {
		return err
	}
	if report.Output != "hello" {
		return fmt.Errorf("\"echo hello\" is %s, and printed %.200q; check the shell and what BASH_ENV names", stateOf(report.Task), report.Output)
	}
	d.say(gradeOK, "commands", "run in a terminal")
	report, err = run("printf 'Name? '; read name")
	if err == nil && report.Task.Prompt != nil {
		d.say(gradeOK, "questions", "are recognised")
	} else {
		d.say(gradeNote, "questions", `may not be recognised on this system; answer them with "chipd attach"`)
	}
	return nil
}

func (d *doctor) tryStateDir(stateDir string) error {
	err := os.MkdirAll(stateDir, 0o700)
	if err == nil {
		err = tryWriting(stateDir)
	}
	if err != nil {
		return fmt.Errorf("%w; %s", err, remedy(err, stateDirVariable))
	}
	d.say(gradeOK, "state", "is kept in "+stateDir)
	return nil
}

// tryWriting writes real data, since a full disk may still take a folder or an empty file.
func tryWriting(folder string) error {
	trial := filepath.Join(folder, ".doctor-"+rand.Text())
	defer os.Remove(trial)
	data := make([]byte, trialBytes)
	rand.Read(data) // zeros may take no room
	return atomicfile.Write(trial, data, 0o600)
}

// remedy says what to do about a folder that cannot be written, which the variable can move.
func remedy(err error, variable string) string {
	if fault.IsFullDisk(err) {
		return "the disk is full: make room, or set " + variable + " to a folder on another"
	}
	return "set " + variable + " to a folder that you can write"
}

func (d *doctor) tryHost(ctx context.Context, site site) error {
	if err := host.CheckSocketFolder(); err != nil {
		return err
	}
	if apart := site.host.Apart(); apart != "" {
		d.say(gradeNote, "host", apart)
	}
	link, err := site.host.Connect(ctx, site.guest)
	if errors.Is(err, host.ErrNoHost) {
		d.say(gradeOK, "host", "none runs; the first editor or agent starts it")
		return nil
	}
	if err != nil {
		return err
	}
	d.say(gradeOK, "host", "runs, and logs to "+link.Host.LogPath())
	return link.Close()
}

func (d *doctor) checkSandbox(folder string) {
	if layers := sandbox.Layers(); len(layers) > 0 {
		protected, gaps := sandbox.Explain(layers)
		d.say(gradeOK, "sandbox", "has the layers "+strings.Join(layers, ", "))
		for _, stopped := range protected {
			d.say(gradeOK, "sandbox", "a command cannot "+stopped)
		}
		for _, gap := range gaps {
			d.say(gradeNote, "sandbox", gap)
		}
	} else {
		d.say(gradeNote, "sandbox", "there is none here, so the guard asks for each command that no rule allows; add rules to "+policy.For(folder, os.Getenv, false).UserFile())
	}
	if err := sandbox.Diagnose(); err != nil {
		d.say(gradeNote, "sandbox", "does not have all its layers: "+err.Error())
	}
}

func (d *doctor) checkRules(folder string) {
	// No rule asks for this command, but a file that cannot be parsed does.
	harmless, err := explain("pwd", folder, nil)
	switch {
	case err != nil:
		d.check("rules", err)
	case harmless.Decision != policy.Allow:
		d.say(gradeFailure, "rules", harmless.Reason)
	default:
		d.say(gradeOK, "rules", "can be read")
	}
}
