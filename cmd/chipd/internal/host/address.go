// Package host lets all clients of one user, state folder and workspace share
// one server process: it finds or starts that host, and is it.
package host

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/filelock"
	"github.com/chipd/chipd/server"
)

// Host names a host, which need not be running.
type Host struct {
	StateDir  string // absolute
	Workspace string // absolute
	// Task is set for a host that a task started. Cancelling that task ends
	// the host, so it has an address of its own, where no editor outside looks.
	Task    string
	Version string // of this program
	// Linger is how long a host that this process starts outlives its last client.
	Linger time.Duration
	// LeastLinger raises that of a host which this process only joins.
	LeastLinger time.Duration
}

// Key is the same for every spelling of a host's folders.
func (h Host) Key() string {
	parts := append(scope(), resolved(h.StateDir), server.Canonical(h.Workspace))
	if h.Task != "" {
		parts = append(parts, h.Task)
	}
	return digest(strings.Join(parts, "\x00"))
}

// digest is short because a socket's path has about 100 bytes at most.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

// resolved follows the links in a path whose last parts may not exist yet.
func resolved(path string) string {
	if _, err := os.Stat(path); err == nil {
		return server.Canonical(path)
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// LogPath is where the host says what went wrong.
func (h Host) LogPath() string { return filepath.Join(h.StateDir, "hosts", h.Key()+".log") }

func (h Host) pidPath() string { return filepath.Join(h.StateDir, "hosts", h.Key()+".pid") }

// Running reports whether this very host lives, even one that has lost its socket.
func (h Host) Running() bool {
	conn, err := h.dial()
	if err != nil {
		return filelock.Held(h.pidPath())
	}
	conn.Close()
	return true
}

// alternatives lists the hosts of h's workspace that outlive this process's
// tasks, and so may serve it, the best first.
func (h Host) alternatives() []Host {
	var hosts []Host
	for _, task := range slices.Compact(append([]string{h.Task, ""}, system.EnclosingTasks()...)) {
		h.Task = task
		hosts = append(hosts, h)
	}
	return hosts
}

// Nearest returns the running host of the nearest folder that covers h's
// workspace; else h itself.
func (h Host) Nearest() Host {
	for above := h; covers(above.Workspace, h.Workspace); {
		if slices.ContainsFunc(above.alternatives(), Host.Running) {
			return above
		}
		parent := filepath.Dir(above.Workspace)
		if parent == above.Workspace {
			break
		}
		above.Workspace = parent
	}
	return h
}

// covers reports whether work in the folder counts as work in the workspace. The
// home folder and those above it hold unrelated projects, and cover only themselves.
func covers(workspace, folder string) bool {
	home, err := os.UserHomeDir()
	if err == nil && Contains(workspace, home) {
		return server.Canonical(workspace) == server.Canonical(folder)
	}
	return Contains(workspace, folder)
}

// Contains reports whether the path is the folder or lies below it, however each is spelled.
func Contains(folder, path string) bool {
	relative, err := filepath.Rel(server.Canonical(folder), server.Canonical(path))
	return err == nil && filepath.IsLocal(relative)
}
