package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/attach"
	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/wire"
)

func (a *app) attachCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach [flags] ID",
		Short: "Show a task's live terminal, and type into it",
		Long: `Show a task's terminal in this one, and pass it your keys, passwords and Ctrl-C
too. Ctrl-] leaves it running. Secrets are not masked here.

If stdin is a pipe or a file, it is typed into the task. At its end, attach
exits and the task runs on.`,
		Args: oneTaskID,
	}
	workspaceFlag(cmd, nearestWorkspace)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		view := attach.NewView(os.Stdin, os.Stdout)
		defer view.Restore()
		return a.visitTask(cmd, client.Config{OnOutput: view.Output}, args[0], func(task visitedTask) error {
			return attachTo(cmd.Context(), cmd, view, task)
		})
	}
	return cmd
}

func attachTo(ctx context.Context, cmd *cobra.Command, view *attach.View, task visitedTask) error {
	if task.Status == "working" {
		cmd.PrintErrf("Attached to %s; Ctrl-] leaves it running.\n", task.ID)
	}
	if task.Approval != nil {
		cmd.PrintErrf("It waits for approval; \"chipd approve --show %s\" prints the question.\n", task.ID)
	}
	err := view.Show(ctx, task.server, task.Task)
	view.Restore()
	if err != nil {
		return err
	}
	var report wire.Report
	if err := task.server.Call(ctx, "task/output", wire.OutputParams{TaskID: task.ID}, &report); err != nil {
		return err
	}
	cmd.PrintErrf("\nTask %s: %s.\n", task.ID, stateOf(report.Task))
	return nil
}
