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
		Short: "Say yes or no to a question of the guard",
		Long: `Print the guard's question about a task, and say yes to it, for this once.
"chipd list" shows such a task as waitingForApproval, and gives its id.`,
		Args: oneTaskID,
	}
	always := cmd.Flags().Bool("always", false, `do not ask this again in this workspace; "chipd policy remove" takes that back`)
	forChat := cmd.Flags().Bool("chat", false, "also give the chat's later commands the network or the paths that this one needs")
	refuse := cmd.Flags().Bool("refuse", false, "say no")
	message := cmd.Flags().String("message", "", "with --refuse, a `text` that tells the model why, or what to do instead")
	show := cmd.Flags().Bool("show", false, "print the question, and leave it open")
	cmd.MarkFlagsMutuallyExclusive("always", "chat", "refuse", "show")
	workspaceFlag(cmd, nearestWorkspace)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *message != "" && !*refuse {
			return errors.New("--message goes with --refuse")
		}
		return a.visitTask(cmd, client.Config{}, args[0], func(task visitedTask) error {
			approval := task.Approval
			if approval == nil {
				return fmt.Errorf("task %s does not wait for approval; its status is %s", task.ID, stateOf(task.Task))
			}
			if *always && approval.Always == "" {
				return errors.New(`this question has no "always", as when an ask rule matches; approve it without --always`)
			}
			if *forChat && !client.OffersChat(approval) {
				return errors.New("a chat can keep only the right to use the network or to write to a path; approve it without --chat")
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
