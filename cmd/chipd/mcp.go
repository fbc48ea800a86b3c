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
		Short: "Offer chipd's tools to an agent, as an MCP server",
		Long: `Be an MCP server on stdin and stdout, with five tools for a model: execute,
process_output, process_input, process_signal and process_list. "chipd setup"
registers this server with the agents that it knows.

The commands run in this folder, and show in "chipd chips" and in editors with
a chipd plugin. Without --guard they run with your rights, and nobody is asked.`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&config.ChatID, "chat", "", "the `id` of the chat to work in (default one for each of the agent's conversations)")
	flags.DurationVar(&config.MaxWait, "max-wait", 0, "return from a call after this long, and let its command run on (default 50s, or more for a known client)")
	flags.IntVar(&config.MaxBytes, "max-bytes", 0, "the most bytes in a call's result, including other tasks' results that come with it (default depends on the client)")
	flags.StringVar(&config.Options.Shell, "shell", "", "the `path` or name of the shell that runs the commands (default bash, else sh)")
	flags.BoolVar(&config.Options.LoginEnv, "login-env", false, "take the commands' environment from your login shell")
	flags.BoolVar(&config.Options.Guard, "guard", false, "apply the guard's rules and sandbox to the commands")
	flags.BoolVar(&config.Options.CarryOver, "carry-over", false, "start each command with the directory and variables that the chat's last one left")
	withHook := flags.Bool("with-hook", false, `tell the model that results also come with prompts; use it if "chipd hook" is installed`)
	flags.BoolVar(&config.BesideShell, "beside-shell", false, "tell the model to keep its own shell for quick commands")
	flags.BoolVar(&config.Asks, "ask", false, "have the guard ask before every command")
	waking := flags.String("wake", "", "let a command's end start a new turn in this `agent`, which must be codex")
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
