package script

import (
	"os"
	"path/filepath"
	"strings"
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
	root, joined := Resolve(w.Root), w.Join(dir, path)
	return Within(root, Resolve(joined)) && Within(root, Resolve(filepath.Clean(joined)))
}

// Hides is true of a path in the workspace that is or is below a dot file.
// Those hold the settings and hooks that other programs obey.
func (w Workspace) Hides(dir, path string) bool {
	return strings.Contains(strings.TrimPrefix(Resolve(w.Join(dir, path)), Resolve(w.Root)), "/.")
}

// Resolve follows the links in an absolute path whose end need not exist. It
// returns "" if one leads nowhere, or the path is longer than any can be.
func Resolve(path string) string {
	const maxPath = 4096
	if len(path) > maxPath {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent, name := filepath.Split(strings.TrimRight(filepath.ToSlash(path), "/"))
	if _, err := os.Lstat(path); err == nil || parent == "" || name == "" {
		return ""
	}
	parent = Resolve(parent)
	if _, err := os.Readlink(filepath.Join(parent, name)); err == nil || parent == "" {
		return ""
	}
	return filepath.Join(parent, name)
}

// Within is true if the path is the folder or below it. Both must be clean.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return folder != "" && err == nil && filepath.IsLocal(relative)
}
