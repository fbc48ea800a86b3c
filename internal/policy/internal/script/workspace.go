package script

import (
	"path/filepath"
	"strings"

	"github.com/chipd/chipd/internal/paths"
)

// A Workspace judges the paths in a command by the file system as it is now.
type Workspace struct {
	Root string
	Home string // what ~ stands for
}

// Join returns where a path leads from a directory. It is not cleaned, since
// ".." after a link goes elsewhere than it seems to.
func (w Workspace) Join(dir, path string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return w.Home + "/" + path[1:]
	case filepath.IsAbs(path):
		return path
	default:
		return dir + "/" + path
	}
}

// Holds is true if the path is within the workspace, both as cd and as open would take it.
func (w Workspace) Holds(dir, path string) bool {
	if strings.HasPrefix(path, "~") && path != "~" && path[1] != '/' {
		return false
	}
	root, joined := paths.Resolve(w.Root), w.Join(dir, path)
	return paths.Inside(paths.Resolve(joined), root) && paths.Inside(paths.Resolve(filepath.Clean(joined)), root)
}

// Hides is true of a path in the workspace that is or is below a dot file.
// Those hold the settings and hooks that other programs obey.
func (w Workspace) Hides(dir, path string) bool {
	return strings.Contains(strings.TrimPrefix(paths.Resolve(w.Join(dir, path)), paths.Resolve(w.Root)), "/.")
}
