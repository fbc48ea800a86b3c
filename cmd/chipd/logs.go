package main

import (
	"bufio"
	"context"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/wire"
)

const pageLines = 20000

func (a *app) logsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logs [flags] ID",
		Short: "Print a task's output",
		Long: `Print a task's whole log as plain text, with secrets masked. The agent still gets
the task's result. Without a host, it prints the stored log.`,
		Args: oneTaskID,
	}
	following := cmd.Flags().BoolP("follow", "f", false, "go on printing until the task ends")
	find := a.workspaceFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		watch := newTaskWatch(args[0], cmd.ErrOrStderr())
		return a.visit(cmd.Context(), find, client.Config{Notified: watch.notified}, func(v visit) error {
			task, err := v.task(args[0])
			if err != nil {
				return err
			}
			printer := newLogPrinter(bufio.NewWriter(cmd.OutOrStdout()), func(from int) (wire.Page, error) {
				return v.page(cmd.Context(), task.ID, from)
			})
			if *following && task.Status == "working" {
				return watch.follow(cmd.Context(), v, task, printer)
			}
			return printer.printAll()
		})
	}
	return cmd
}

func (v visit) page(ctx context.Context, taskID string, from int) (page wire.Page, err error) {
	err = v.Call(ctx, "task/read", wire.ReadParams{TaskID: taskID, FromLine: &from, MaxLines: new(pageLines)}, &page)
	return page, err
}
