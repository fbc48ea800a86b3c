package main

import (
	"bufio"
	"context"
	"fmt"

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
	tail := cmd.Flags().IntP("tail", "n", 0, "start with the last `N` lines (default all)")
	workspaceFlag(cmd, nearestWorkspace)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *tail < 0 {
			return fmt.Errorf("--tail must not be negative, as %d is", *tail)
		}
		ctx, watch := cmd.Context(), newTaskWatch(cmd.ErrOrStderr())
		return a.visitTask(cmd, client.Config{OnChips: watch.noteChips, OnOutput: watch.noteOutput}, args[0], func(task visitedTask) error {
			printer := newLogPrinter(bufio.NewWriter(cmd.OutOrStdout()), func(from int) (wire.Page, error) { return task.page(ctx, from, pageLines) })
			if cmd.Flags().Changed("tail") {
				first, err := task.page(ctx, 1, 1)
				if err != nil {
					return err
				}
				printer.next = max(first.TotalLines-*tail, 0) + 1
			}
			if *following && task.Status == "working" {
				return watch.follow(ctx, task, printer)
			}
			return printer.printAll()
		})
	}
	return cmd
}

func (t visitedTask) page(ctx context.Context, from, lines int) (page wire.Page, err error) {
	err = t.server.Call(ctx, "task/read", wire.ReadParams{TaskID: t.ID, FromLine: &from, MaxLines: &lines}, &page)
	return page, err
}
