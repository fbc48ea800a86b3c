package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/wire"
)

func (a *app) stopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Stop the workspace's tasks, or the host",
		Long: `End the tasks that "chipd list" shows here, and return when they are gone. They are
stored as interrupted. It is not an error if none is running.`,
		Args: cobra.NoArgs,
	}
	all := cmd.Flags().Bool("all", false, "end the host, and with it the tasks of all workspaces")
	workspaceFlag(cmd, nearestWorkspace)
	cmd.MarkFlagsMutuallyExclusive("all", "workspace")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *all {
			return a.untilInterrupted(cmd.Context(), func() error { return a.stopHost(cmd) })
		}
		return a.visit(cmd, client.Config{}, func(v *visit) error {
			var stopped wire.TaskList
			if err := v.server.Call(cmd.Context(), "task/interruptAll", nil, &stopped); err != nil {
				return err
			}
			switch n := len(stopped.Tasks); n {
			case 0:
				cmd.PrintErrf("No task is running in %s.\n", escape.Line(v.workspace))
			case 1:
				cmd.PrintErrf("Stopped 1 task in %s.\n", escape.Line(v.workspace))
			default:
				cmd.PrintErrf("Stopped %d tasks in %s.\n", n, escape.Line(v.workspace))
			}
			return requireGone(stopped.Tasks...)
		})
	}
	return cmd
}

func (a *app) stopHost(cmd *cobra.Command) error {
	h, err := a.host()
	if err != nil {
		return err
	}
	switch err := h.Stop(cmd.Context()); {
	case err == nil:
		cmd.PrintErrln("Stopped the host.")
	case !errors.Is(err, host.ErrNoHost):
		return err
	case h.Apart() != "":
		return errors.New("nothing was stopped: " + h.Apart())
	default:
		cmd.PrintErrln("No host is running.")
	}
	return nil
}
