package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
)

// hostFinder names the host that the command line asks for.
type hostFinder func(linger time.Duration) (host.Host, error)

func (a *app) workspaceFlag(cmd *cobra.Command) hostFinder {
	workspace := cmd.Flags().String("workspace", "", "the workspace's `folder` (default the nearest from here upwards with a live host, else this one)")
	return func(linger time.Duration) (host.Host, error) {
		h, err := a.hostOf(*workspace, linger)
		if err != nil || *workspace != "" {
			return h, err
		}
		return h.Nearest(), nil
	}
}

func requireFolder(workspace string) error {
	if info, err := os.Stat(workspace); err != nil || !info.IsDir() {
		return fmt.Errorf("--workspace must be a folder, and %q is not one", workspace)
	}
	return nil
}
