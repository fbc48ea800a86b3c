package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/wire"
)

func (a *app) startCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start [flags] COMMAND",
		Short: "Start a background task, and print its id",
		Long: `Start a command in the background, in this folder and in the workspace's host, and
print its id. The host stays for as long as the task works.

One argument is a line for the shell. Several are a program and its arguments.`,
		Example: `  chipd attach "$(chipd start 'npm run dev')"`,
	}
	cmd.Flags().SetInterspersed(false)
	chatID := cmd.Flags().String("chat", "", "the `id` of the chat that gets the result (default one for this folder, which no model reads)")
	a.lingerFlag(cmd)
	find := a.workspaceFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		command, err := commandOf(args)
		if err != nil {
			return err
		}
		h, folder, err := find()
		if err != nil {
			return err
		}
		if err := requireFolder(folder); err != nil {
			return err
		}
		ctx, taskID := cmd.Context(), "t"+strings.ToLower(rand.Text()[:9])
		params := wire.StartParams{ChatID: cmp.Or(*chatID, terminalChat(folder)), TaskID: &taskID, Command: command, Background: true}
		if *chatID == "" {
			params.Delivery = "silent"
		}
		return a.untilInterrupted(ctx, func() error {
			return start(ctx, hostOfChat(h, params.ChatID), folder, params, cmd.OutOrStdout())
		})
	}
	return cmd
}

// terminalChat names the chat of what a person starts in a folder.
func terminalChat(folder string) string {
	return fmt.Sprintf("terminal-%.3x", sha256.Sum256([]byte(folder)))
}

// hostOfChat returns the host of an agent's chat in h's workspace, and h for any other chat.
func hostOfChat(h host.Host, chatID string) host.Host {
	for _, neighbour := range h.Neighbours(h.Workspace) {
		if slices.Contains(neighbour.ChatIDs, chatID) {
			return neighbour.Host
		}
	}
	return h
}

func start(ctx context.Context, h host.Host, folder string, params wire.StartParams, out io.Writer) error {
	link, err := h.JoinKeeping(ctx, *params.TaskID)
	if err != nil {
		return err
	}
	link.OnFreeze(link.Fail)
	c, err := client.Open(ctx, link, client.Config{Workspace: folder, Locale: locale()})
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.Call(ctx, "task/start", params, nil); err != nil {
		return err
	}
	if params.ChatID == terminalChat(folder) {
		_ = link.Host.Announce(params.ChatID, folder) // the host warns of an unusable state folder
	}
	_, err = fmt.Fprintln(out, *params.TaskID)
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
