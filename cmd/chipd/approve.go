package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/wire"
)

func (a *app) approveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve [flags] ID",
		Short: "Say yes to a task that waits for approval",
		Long: `Say yes to a command, or to typed text, that the guard holds back, and print
what was allowed. --show prints the question and leaves it open.`,
		Args: oneTaskID,
	}
	always := cmd.Flags().Bool("always", false, "also store the rule that spares this question in this workspace")
	forChat := cmd.Flags().Bool("chat", false, "also let the chat's later commands have what this one needs")
	refuse := cmd.Flags().Bool("refuse", false, "say no")
	message := cmd.Flags().String("message", "", "with --refuse, a `text` that tells the model why, or what to do instead")
	show := cmd.Flags().Bool("show", false, "only print the question")
	cmd.MarkFlagsMutuallyExclusive("always", "chat", "refuse", "show")
	workspaceFlag(cmd, nearestWorkspace)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *message != "" && !*refuse {
			return errors.New("--message goes with --refuse")
		}
		return a.visitTask(cmd, client.Config{}, args[0], func(task visitedTask) error {
			approval := task.Approval
			if approval == nil {
				return fmt.Errorf("task %s does not wait for approval: it is %s", task.ID, stateOf(task.Task))
			}
			if *always && approval.Always == "" {
				return errors.New("no rule can spare this question; approve it without --always")
			}
			if *forChat && !client.OffersChat(approval) {
				return errors.New("a chat can keep only a command's need for the network or to write; approve it without --chat")
			}
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), client.Question(task.Task)); err != nil || *show {
				return err
			}
			answer := wire.ApproveParams{TaskID: task.ID, ApprovalID: approval.ID, Always: *always, ForChat: *forChat, Refuse: *refuse, Message: *message}
			var after wire.Task
			if err := task.server.Call(cmd.Context(), "task/approve", answer, &after); err != nil {
				return err
			}
			switch {
			case *refuse:
				cmd.PrintErrf("Refused %s.\n", task.ID)
			case after.Status == "failed" && after.PID == 0:
				return fmt.Errorf("task %s did not start: a rule denies it by now, or it could not be launched", task.ID)
			default:
				cmd.PrintErrf("Approved %s.\n", task.ID)
			}
			return nil
		})
	}
	return cmd
}
