package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
)

// hostFinder names the host that the command line asks for, and the folder to
// work in. That is the one asked for, also if the host is of a folder above it.
type hostFinder func() (h host.Host, folder string, err error)

func (a *app) workspaceFlag(cmd *cobra.Command) hostFinder {
	workspace := cmd.Flags().String("workspace", "", "the workspace's `folder` (default the nearest from here upwards with a live host, else this one)")
	return func() (host.Host, string, error) {
		h, err := a.hostOf(*workspace)
		if err != nil || *workspace != "" {
			return h, h.Workspace, err
		}
		return h.Nearest(), h.Workspace, nil
	}
}

func requireFolder(workspace string) error {
	if info, err := os.Stat(workspace); err != nil || !info.IsDir() {
		return fmt.Errorf("--workspace must be a folder, and %q is not one", workspace)
	}
	return nil
}
