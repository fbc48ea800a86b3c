package main

import (
	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/bridge"
)

func (a *app) bridgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bridge",
		Short: "Connect an agent's plugin to the shared host; the plugins start this",
		Long: `Print the chips of an agent's conversations as lines of JSON, and take the
protocol's requests over HTTP on a private socket. It ends with its reader, or
with the host.`,
		Args: cobra.NoArgs,
	}
	withPrefix := cmd.Flags().Bool("shell-prefix", false, "also name a program for Claude Code's shell prefix")
	guard := cmd.Flags().Bool("guard", false, "run the commands of tools/call in a sandbox, and ask for what your rules do not allow")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		site, err := a.existingSiteOf(cmd)
		if err != nil {
			return err
		}
		config := bridge.Config{Host: site.host, Guest: site.guest, Locale: locale(), Prefix: *withPrefix}
		config.Options.Guard, config.Options.ResultsWith = *guard, "either"
		return a.ended(bridge.Serve(cmd.Context(), cmd.OutOrStdout(), config))
	}
	return cmd
}
