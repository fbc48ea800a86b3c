package main

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/relay"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the agent tools over MCP on stdin and stdout",
		Long: `Offer the five agent tools to an MCP client on stdin and stdout.

The commands run in the workspace's host, which this starts if need be, so they
show as chips in an editor that uses "chipd serve --shared". They run with your
rights, and without asking.`,
		Args: cobra.NoArgs,
	}
	chatID := cmd.Flags().String("chat", "", "the `id` of the chat to work in, which keeps its results for the next session (default a new one)")
	linger, find := lingerFlag(cmd), a.workspaceFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, folder, err := find(*linger)
		if err != nil {
			return err
		}
		if err := requireFolder(folder); err != nil {
			return err
		}
		return a.ended(relay.Serve(cmd.Context(), &mcp.StdioTransport{}, relay.Config{ChatID: *chatID, Host: h, Folder: folder, Locale: locale()}))
	}
	return cmd
}
