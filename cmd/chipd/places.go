package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
)

const stateDirVariable = "CHIPD_STATE_DIR"

// stateDir returns the absolute path of the state folder, which need not exist.
func (a *app) stateDir() (string, error) {
	if dir := cmp.Or(a.stateDirFlag, os.Getenv(stateDirVariable)); dir != "" {
		return filepath.Abs(dir)
	}
	if xdg := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(xdg) {
		return filepath.Join(xdg, "chipd"), nil
	}
	if local := os.Getenv("LocalAppData"); runtime.GOOS == "windows" && filepath.IsAbs(local) {
		return filepath.Join(local, "chipd"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; set --state-dir or %s", err, stateDirVariable)
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", "chipd"), nil
	case "windows":
		return filepath.Join(home, "AppData", "Local", "chipd"), nil
	}
	return filepath.Join(home, ".local", "state", "chipd"), nil
}

// host names the host of the state folder.
func (a *app) host() (host.Host, error) {
	stateDir, err := a.stateDir()
	return host.Host{StateDir: stateDir, Version: currentVersion()}, err
}

// site is where a subcommand works.
type site struct {
	host   host.Host
	guest  host.Guest // its Dir is the absolute folder
	chosen bool       // --workspace has named that folder
}

// siteOf reads those of the flags --workspace and --linger that the command has.
func (a *app) siteOf(cmd *cobra.Command) (p site, err error) {
	if linger, err := cmd.Flags().GetDuration("linger"); err == nil && cmd.Flags().Changed("linger") {
		if linger < 0 {
			return p, fmt.Errorf("--linger must not be negative, as %v is", linger)
		}
		p.guest.Linger = &linger
	}
	workspace, _ := cmd.Flags().GetString("workspace")
	p.chosen = workspace != ""
	if p.guest.Dir, err = filepath.Abs(workspace); err != nil {
		return p, err
	}
	p.host, err = a.host()
	return p, err
}

// existingSiteOf is siteOf for a command that needs the folder.
func (a *app) existingSiteOf(cmd *cobra.Command) (site, error) {
	p, err := a.siteOf(cmd)
	return p, cmp.Or(err, requireFolder(p.guest.Dir))
}

// workspaceAt returns the workspace that the person means: unless they have named one, the nearest.
func (p site) workspaceAt(link *host.Link) string {
	if p.chosen {
		return p.guest.Dir
	}
	return link.Nearest
}

const nearestWorkspace = "this one, or the nearest above it that an editor or agent has open"

func workspaceFlag(cmd *cobra.Command, byDefault string) {
	cmd.Flags().String("workspace", "", "the workspace's `folder` (default "+byDefault+")")
}

func lingerFlag(cmd *cobra.Command) {
	cmd.Flags().Duration("linger", host.DefaultLinger, "how long tasks run on after the workspace's last editor or agent has left")
}

func requireFolder(workspace string) error {
	if info, err := os.Stat(workspace); err != nil || !info.IsDir() {
		return fmt.Errorf("--workspace must be a folder, and %q is not one", workspace)
	}
	return nil
}

// locale is the person's language, by the POSIX rules.
func locale() string { return cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")) }
