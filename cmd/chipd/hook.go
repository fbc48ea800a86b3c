package main

import (
	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/mcp"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
)

func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Add the results of finished tasks to an agent's prompt",
		Long: `Read an agent's hook event on stdin. For a prompt, print the results that the
model has not had yet, for the agent to add to that prompt. For the end of a
turn, print the chat's chips in one line. The exit status is always 0.

"chipd setup" installs this as the agent's hook.`,
		// The agents take the status 2, which a mistake would give, as an order to block the prompt.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
	}
	viaShell := cmd.Flags().Bool("via-shell", false, "the agent starts this through a shell, and so is the parent's parent")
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
