package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/wire"
)

func (a *app) startCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start [flags] COMMAND",
		Short: "Start a background task, and print its id",
		Long: `Start a command in the background, in this folder, and print its id. It runs
until it ends or you cancel it, even if no editor or agent is open.

One argument is a line for the shell. Several are a program and its arguments.`,
		Example: `  chipd attach "$(chipd start 'npm run dev')"`,
	}
	cmd.Flags().SetInterspersed(false)
	chatID := cmd.Flags().String("chat", "", "the `id` of the chat that gets the result (default one for this folder, which no model reads)")
	lingerFlag(cmd)
	workspaceFlag(cmd, nearestWorkspace)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		command, err := commandOf(args)
		if err != nil {
			return err
		}
		site, err := a.existingSiteOf(cmd)
		if err != nil {
			return err
		}
		params := wire.StartParams{ChatID: cmp.Or(*chatID, terminalChat(site.guest.Dir)), Command: command, Cwd: site.guest.Dir, Background: true}
		if *chatID == "" {
			params.Delivery = "silent"
		}
		return a.untilInterrupted(cmd.Context(), func() error { return start(cmd.Context(), site, params, cmd.OutOrStdout()) })
	}
	return cmd
}

// terminalChat names the chat of what a person starts in a folder.
func terminalChat(folder string) string {
	return fmt.Sprintf("terminal-%.3x", sha256.Sum256([]byte(folder)))
}

func start(ctx context.Context, site site, params wire.StartParams, out io.Writer) error {
	site.guest.Keep = true
	link, err := site.host.Join(ctx, site.guest)
	if err != nil {
		return err
	}
	server, err := client.Open(ctx, link.ForProgram(), client.Config{Workspace: site.workspaceAt(link), Locale: locale()})
	if err != nil {
		return err
	}
	defer server.Close()
	var started wire.Report
	if err := server.Call(ctx, "task/start", params, &started); err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, started.Task.ID)
	return err
}

func hasBlank(argument string) bool { return strings.ContainsAny(argument, " \t\n") }

// commandOf takes one argument for a line of the shell's, and several for a program and its arguments.
func commandOf(args []string) (string, error) {
	switch len(args) {
	case 0:
		return "", errors.New(`give a command, as in: chipd start 'npm run dev'`)
	case 1:
		return args[0], nil
	}
	if _, err := exec.LookPath(args[0]); err != nil && hasBlank(args[0]) {
		return "", fmt.Errorf("%q follows a whole command; put chipd's flags before the command, and its own within the quotes", args[1])
	}
	words := make([]string, len(args))
	for i, arg := range args {
		quoted, err := syntax.Quote(arg, syntax.LangBash)
		if err != nil {
			return "", err
		}
		words[i] = quoted
	}
	return strings.Join(words, " "), nil
}
