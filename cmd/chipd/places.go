package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
)

const (
	stateDirVariable = "CHIPD_STATE_DIR"
	defaultLinger    = time.Minute
)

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

// hostOf names the host of a workspace; "" is the working directory.
func (a *app) hostOf(workspace string) (host.Host, error) {
	if a.linger < 0 {
		return host.Host{}, fmt.Errorf("--linger must not be negative, as %v is", a.linger)
	}
	stateDir, err := a.stateDir()
	if err != nil {
		return host.Host{}, err
	}
	workspace, err = filepath.Abs(workspace)
	h := host.Host{StateDir: stateDir, Workspace: workspace, Version: currentVersion(), Linger: a.linger}
	if a.linger != defaultLinger {
		h.LeastLinger = a.linger
	}
	return h, err
}

func (a *app) lingerFlag(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&a.linger, "linger", defaultLinger, "how long the host outlives its last client; of several, the longest counts")
}

// locale is the person's language, by the POSIX rules.
func locale() string { return cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")) }
