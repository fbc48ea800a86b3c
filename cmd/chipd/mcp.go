package main

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	config := mcp.Config{Locale: locale()}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the agent tools over MCP on stdin and stdout",
		Long: `Offer the five agent tools to an MCP client on stdin and stdout. For the agents
that it knows, "chipd setup" registers this.

The commands run in this folder, in the shared host, which this starts if
need be. So they show as chips in an editor that uses "chipd serve --shared".
Without --guard they run with your rights, and without asking.`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&config.ChatID, "chat", "", "the `id` of the chat to work in (default one for each of the agent's conversations)")
	flags.DurationVar(&config.MaxWait, "max-wait", 0, "the longest that a call waits; its command runs on (default what the client is known to allow, else 50s)")
	flags.IntVar(&config.MaxBytes, "max-bytes", 0, "the budget of a result, with all that rides along (default what the client is known to take)")
	flags.StringVar(&config.Options.Shell, "shell", "", "the `path` or name of the shell that runs the commands (default bash, else sh)")
	flags.BoolVar(&config.Options.LoginEnv, "login-env", false, "take the commands' environment from your login shell")
	flags.BoolVar(&config.Options.Guard, "guard", false, "run the commands in a sandbox, and ask for what your rules do not allow")
	flags.BoolVar(&config.Options.CarryOver, "carry-over", false, "keep a command's last directory and exported variables for the chat's later ones")
	withHook := flags.Bool("with-hook", false, `tell the model that results also come with a prompt, as "chipd hook" is installed`)
	flags.BoolVar(&config.BesideShell, "beside-shell", false, "tell the model to keep its own shell for quick commands")
	flags.BoolVar(&config.Asks, "ask", false, "have the guard ask for every command, as the agent has rules that chipd cannot apply")
	waking := flags.String("wake", "", "let the model ask for a new turn when a command ends, if the client is this `agent`: codex")
	lingerFlag(cmd)
	workspaceFlag(cmd, "this one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if flags.Changed("max-wait") && config.MaxWait <= 0 {
			return fmt.Errorf("--max-wait must be more than 0, not %v", config.MaxWait)
		}
		if flags.Changed("max-bytes") && (config.MaxBytes < mcp.LeastMaxBytes || config.MaxBytes > mcp.GreatestMaxBytes) {
			return fmt.Errorf("--max-bytes must be from %d to %d, not %d", mcp.LeastMaxBytes, mcp.GreatestMaxBytes, config.MaxBytes)
		}
		if *waking != "" {
			agent, err := agentNamed(*waking)
			if err != nil || agent.Wake == nil {
				return fmt.Errorf("--wake takes codex, not %q", *waking)
			}
			_, missing := exec.LookPath(agent.Name) // an editor's extension may keep its own copy elsewhere
			config.Wake, config.Options.Wake = agent.Wake, missing == nil
		}
		config.Options.ResultsWith = "toolResult"
		if *withHook {
			config.Options.ResultsWith = "either"
		}
		site, err := a.existingSiteOf(cmd)
		if err != nil {
			return err
		}
		config.Host, config.Guest, config.FolderChosen = site.host, site.guest, site.chosen
		return a.ended(mcp.Serve(cmd.Context(), os.Stdin, os.Stdout, config))
	}
	return cmd
}
