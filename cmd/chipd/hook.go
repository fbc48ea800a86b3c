package main

import (
	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/mcp"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
)

func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Give an agent's conversation its finished results; \"chipd setup\" installs this",
		Long: `Read the event that an agent hands to its hooks on stdin, and print the
results that are pending for that conversation, in the form that adds them to the
prompt. At the end of a turn, print a line of its chips. It prints nothing if there
are none, and always exits with 0.`,
		// The agents take the status 2, which a mistake would give, as an order to block the prompt.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
	}
	viaShell := cmd.Flags().Bool("via-shell", false, "a shell stands between the agent and this process")
	cmd.Run = func(cmd *cobra.Command, _ []string) {
		agent := system.Ancestor(1)
		if *viaShell {
			agent = system.Ancestor(2)
		}
		site, err := a.siteOf(cmd)
		if err == nil {
			err = mcp.Hook(cmd.Context(), mcp.Config{Host: site.host, Guest: site.guest, Locale: locale()}, agent, cmd.InOrStdin(), cmd.OutOrStdout())
		}
		if err != nil {
			cmd.PrintErrln("chipd hook:", err)
		}
	}
	return cmd
}
