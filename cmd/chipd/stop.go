package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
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
		h, _, err := find()
		if err != nil {
			return err
		}
		return a.untilInterrupted(cmd.Context(), func() error {
			stopped, err := stopAll(h)
			if err != nil {
				return err
			}
			if stopped {
				cmd.PrintErrf("Stopped the host of %s.\n", printable(h.Workspace))
			} else {
				cmd.PrintErrf("No host is running for %s.\n", printable(h.Workspace))
			}
			// "chipd list" shows their tasks here, so the person may expect them to end.
			for _, neighbour := range h.Neighbours(h.Workspace) {
				cmd.PrintErrf("The host of %s runs on; \"chipd stop\" there ends it.\n", printable(neighbour.Host.Workspace))
			}
			return nil
		})
	}
	return cmd
}

// stopAll also stops the hosts that tasks have started for the same workspace.
func stopAll(h host.Host) (stopped bool, err error) {
	hosts := []host.Host{h}
	for _, neighbour := range h.Neighbours(h.Workspace) {
		if system.SameFile(neighbour.Host.Workspace, h.Workspace) {
			hosts = append(hosts, neighbour.Host)
		}
	}
	for _, each := range hosts {
		err := each.Stop()
		if err != nil && !errors.Is(err, host.ErrNoHost) {
			return stopped, err
		}
		stopped = stopped || err == nil
	}
	return stopped, nil
}
