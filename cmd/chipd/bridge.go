package main

import (
	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/bridge"
)

func (a *app) bridgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bridge",
		Short: "Connect an agent's plugin to the host",
		Long: `Print the chips of an agent's conversations as lines of JSON, and take the
protocol's requests over HTTP on a private socket. It exits when its stdout is
closed or the host ends.`,
		Args: cobra.NoArgs,
	}
	withPrefix := cmd.Flags().Bool("shell-prefix", false, "also print the path of a program for CLAUDE_CODE_SHELL_PREFIX")
	guard := cmd.Flags().Bool("guard", false, "apply the guard's rules and sandbox to the commands of tools/call")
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
