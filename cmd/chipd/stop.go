package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
)

func (a *app) stopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Stop the workspace's host, and with it all its tasks",
		Long: `Stop the workspace's host, and return when its tasks are gone. They are stored
as interrupted. It is not an error if no host is running.`,
		Args: cobra.NoArgs,
	}
	find := a.workspaceFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := find(0)
		if err != nil {
			return err
		}
		return a.untilInterrupted(cmd.Context(), func() error {
			err := h.Stop()
			if errors.Is(err, host.ErrNoHost) {
				cmd.PrintErrf("No host is running for %s.\n", printable(h.Workspace))
				return nil
			} else if err == nil {
				cmd.PrintErrf("Stopped the host of %s.\n", printable(h.Workspace))
			}
			return err
		})
	}
	return cmd
}
