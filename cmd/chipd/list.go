package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/wire"
)

// The widths at which the table cuts text, in columns.
const (
	chatWidth    = 24
	commandWidth = 100
)

func (a *app) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the workspace's tasks",
		Long:  "List the tasks of all chats in the workspace and below it, oldest first.",
		Args:  cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, `print the protocol's {"tasks": [...]}, with nothing cut`)
	running := cmd.Flags().Bool("running", false, "list only the tasks that have not finished")
	workspaceFlag(cmd, nearestWorkspace)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.visit(cmd, client.Config{}, func(v *visit) error {
			tasks := []wire.Task{}
			for _, task := range v.tasks {
				if !*running || task.Status == "working" {
					tasks = append(tasks, task)
				}
			}
			switch {
			case *asJSON:
				return printJSON(cmd.OutOrStdout(), wire.TaskList{Tasks: tasks})
			case len(tasks) > 0:
				return printTable(cmd.OutOrStdout(), taskRows(tasks, time.Now()))
			case *running:
				cmd.PrintErrf("No running tasks in %s.\n", escape.Line(v.workspace))
			default:
				cmd.PrintErrf("No tasks in %s.\n", escape.Line(v.workspace))
			}
			return nil
		})
	}
	return cmd
}

func taskRows(tasks []wire.Task, now time.Time) [][]string {
	rows := [][]string{{"ID", "STATUS", "STARTED", "TIME", "CHAT", "COMMAND"}}
	for _, task := range tasks {
		elapsed := cmp.Or(task.EndedAt, now).Sub(task.StartedAt)
		elapsed = elapsed.Round(time.Millisecond)
		if elapsed > time.Second {
			elapsed = elapsed.Round(time.Second)
		}
		rows = append(rows, []string{
			task.ID, stateOf(task), task.StartedAt.Local().Format("Jan 02 15:04"), elapsed.String(),
			cell(task.ChatID, chatWidth), cell(task.Command, commandWidth),
		})
	}
	return rows
}

func cell(text string, width int) string {
	return runewidth.Truncate(escape.Line(fmt.Sprintf("%.*s", 4*width, text)), width, "…")
}

// stateOf gives the task's status, and what else tells it from others with that status.
func stateOf(task wire.Task) string {
	detail := task.Reason
	switch {
	case task.Status == "working" && task.Phase != "running":
		detail = task.Phase
	case task.Status != "failed":
		return task.Status
	case task.Reason == "signaled":
		detail = task.Signal
	case task.Reason == "exited" && task.ExitCode != nil:
		detail = fmt.Sprint("exit ", *task.ExitCode)
	}
	return fmt.Sprintf("%s (%s)", task.Status, detail)
}
