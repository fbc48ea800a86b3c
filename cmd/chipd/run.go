package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/runner"
	"github.com/chipd/chipd/internal/escape"
)

func (a *app) runCommand() *cobra.Command {
	config := runner.Config{Locale: locale()}
	cmd := &cobra.Command{
		Use:   "run [flags] COMMAND...",
		Short: "Run commands with live chips, and print their results as a model gets them",
		Long: `Run each argument as a command in a terminal of its own, side by side.

Live chips go to stderr. When all have finished, their results go to stdout as
Markdown for a model. A command that asks a question gets a line of stdin.
Ctrl-C cancels the commands.

The exit status is 1 if a command failed, 130 after Ctrl-C, and 2 if chipd
itself failed.`,
		Example: `  chipd run 'go vet ./...' 'go test ./...' > results.md`,
		RunE: func(cmd *cobra.Command, commands []string) error {
			if len(commands) == 0 {
				return errors.New(`give at least one command, each in quotes, as in: chipd run 'echo hello'`)
			}
			if config.Timeout < 0 {
				return fmt.Errorf("--timeout must not be negative, as %v is", config.Timeout)
			}
			site, err := a.siteOf(cmd)
			if err != nil {
				return err
			}
			config.Commands, config.Host, config.Workspace = commands, site.host, site.guest.Dir
			a.status, err = runner.Run(cmd.Context(), config)
			if a.status == runner.StatusFailed && len(commands) > 1 && !slices.ContainsFunc(commands, hasBlank) {
				cmd.PrintErrf("chipd: each argument ran as a command of its own; for one command, use quotes: chipd run '%s'\n", escape.Line(strings.Join(commands, " ")))
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.DurationVar(&config.Timeout, "timeout", 0, "stop a command after this long, such as 90s (default never)")
	flags.IntVar(&config.MaxBytes, "max-bytes", 32768, "cut long output, so that all results together fit in this many bytes")
	flags.StringVar(&config.Options.Shell, "shell", "", "the shell that runs the commands (default bash, else sh)")
	flags.BoolVar(&config.Trace, "trace", false, "show the JSON-RPC messages on stderr")
	return cmd
}
