package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/proxy"
	"github.com/chipd/chipd/server"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve an editor, with JSON-RPC on stdin and stdout",
		Long: `Speak JSON-RPC with LSP framing on stdin and stdout. Logs go to stderr.

The server runs whatever its client sends, with your rights.`,
		Args: cobra.NoArgs,
	}
	shared := cmd.Flags().Bool("shared", false, "run the tasks in the host, so that they survive a reload of the editor")
	lingerFlag(cmd)
	cmd.Flags().Bool("stdio", false, "ignored; language clients pass it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		site, err := a.siteOf(cmd)
		if err != nil {
			return err
		}
		if *shared {
			a.status, err = proxy.Serve(cmd.Context(), site.host, site.guest, os.Stdin, os.Stdout)
			return err
		}
		s := server.New(site.host.ServerConfig(slog.New(slog.NewTextHandler(os.Stderr, nil))))
		defer s.Close()
		a.status = s.Serve(cmd.Context(), os.Stdin, os.Stdout, server.Client{Dir: site.guest.Dir, Env: os.Environ()})
		return nil
	}
	return cmd
}

func (a *app) hostCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "host", Short: "Be the shared host; its first client starts this", Hidden: true, Args: cobra.NoArgs}
	key := cmd.Flags().String("key", "", "the `name` of its files")
	detach := cmd.Flags().Bool("detach", false, "start the host and exit")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.host()
		h.Key = *key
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
