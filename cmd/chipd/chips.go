package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/chipd/chipd/cmd/chipd/internal/pane"
)

func (a *app) chipsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chips",
		Short: "Show the workspace's live chips, in a pane beside any agent",
		Long: `Show the chips of all chats in the workspace and below it. Choose one with the
arrow keys; the last line names the keys that cancel, dismiss, answer, approve
and open it. A password is not shown. q leaves all tasks running.`,
		Args: cobra.NoArgs,
	}
	workspaceFlag(cmd, nearestWorkspace)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) || os.Getenv("TERM") == "dumb" {
			return errors.New(`"chipd chips" needs a terminal; "chipd list" prints the tasks`)
		}
		site, err := a.existingSiteOf(cmd)
		if err != nil {
			return err
		}
		link, err := site.host.Visit(cmd.Context(), site.guest.Dir)
		if err != nil {
			return err
		}
		site.guest.Dir = site.workspaceAt(link)
		link.Close()
		return a.ended(pane.Show(cmd.Context(), pane.Config{Host: site.host, Guest: site.guest, Locale: locale()}))
	}
	return cmd
}
