package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/cmd/chipd/internal/proxy"
	"github.com/chipd/chipd/server"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Speak the protocol on stdin and stdout, as an editor's server",
		Long: `Speak JSON-RPC with LSP framing on stdin and stdout. Logs go to stderr.

The server runs whatever its client sends, with your rights.`,
		Args: cobra.NoArgs,
	}
	shared := cmd.Flags().Bool("shared", false, "forward to the workspace's host, so that tasks survive a reload of the editor")
	a.lingerFlag(cmd)
	cmd.Flags().Bool("stdio", false, "ignored; language clients pass it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.hostOf("")
		if err != nil {
			return err
		}
		if *shared {
			a.status, err = proxy.Serve(cmd.Context(), h, os.Stdin, os.Stdout)
			return err
		}
		s := server.New(server.Config{Version: h.Version, StateDir: h.StateDir, Private: host.Folders(), Log: slog.New(slog.NewTextHandler(os.Stderr, nil))})
		defer s.Close()
		a.status = s.Serve(cmd.Context(), os.Stdin, os.Stdout, server.Client{Dir: h.Workspace, Env: os.Environ()})
		return nil
	}
	return cmd
}

func (a *app) hostCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "host", Short: "Be a workspace's host; its first client starts this", Hidden: true, Args: cobra.NoArgs}
	workspace := cmd.Flags().String("workspace", "", "the workspace's `folder`")
	task := cmd.Flags().String("task", "", "the `name` of the task that has started it")
	detach := cmd.Flags().Bool("detach", false, "start the host and exit")
	a.lingerFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.hostOf(*workspace)
		h.Task = *task
		switch {
		case err != nil:
			return err
		case *detach:
			return h.Detach()
		default:
			return h.Serve(cmd.Context())
		}
	}
	return cmd
}
