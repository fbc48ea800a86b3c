package script

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/paths"
)

// A Workspace judges the paths in a command by the file system as it is now.
type Workspace struct {
	Folders []string // without links
	Hidden  []string // likewise; they do not count as part of it
	Home    string   // what ~ stands for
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
	joined := w.Join(dir, path)
	holds := func(path string) bool { return paths.InsideAny(path, w.Folders) && !paths.InsideAny(path, w.Hidden) }
	return holds(paths.Resolve(joined)) && (!strings.Contains(joined, "..") || holds(paths.Resolve(filepath.Clean(joined))))
}

// MayWrite is true of a path that the workspace Holds, unless that is or is below a
// dot file. Those hold the settings and hooks that other programs obey.
func (w Workspace) MayWrite(dir, path string) bool {
	resolved := paths.Resolve(w.Join(dir, path))
	return w.Holds(dir, path) && slices.ContainsFunc(w.Folders, func(folder string) bool {
		return paths.Inside(resolved, folder) && !paths.Inside(w.Home, folder) && !strings.Contains(resolved[len(folder):], "/.")
	})
}
