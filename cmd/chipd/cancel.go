package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/wire"
)

func (a *app) cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel [flags] ID",
		Short: "End a task and all that it started",
		Long: `End a task and all that it started, and return when they are gone. The agent is
told that it was cancelled. It is not an error if the task has finished already.`,
		Args: oneTaskID,
	}
	workspaceFlag(cmd, nearestWorkspace)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.visitTask(cmd, client.Config{}, args[0], func(before visitedTask) error {
			var after wire.Task
			if err := before.server.Call(cmd.Context(), "task/cancel", wire.TaskParams{TaskID: before.ID}, &after); err != nil {
				return err
			}
			switch {
			case len(after.Survivors) > 0:
				return requireGone(after)
			case before.Status == "working" && after.Status == "cancelled":
				cmd.PrintErrf("Cancelled %s.\n", after.ID)
			default:
				cmd.PrintErrf("Task %s had finished already: %s.\n", after.ID, stateOf(after))
			}
			return nil
		})
	}
	return cmd
}

// requireGone fails if a process of these finished tasks lives on.
func requireGone(tasks ...wire.Task) error {
	for _, task := range tasks {
		if len(task.Survivors) > 0 {
			return fmt.Errorf("the processes %v of task %s could not be killed; they may belong to another user", task.Survivors, task.ID)
		}
	}
	return nil
}
