package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// within reports whether a clean path is the folder or lies below it.
func within(path, folder string) bool {
	rest, found := strings.CutPrefix(path, folder)
	return found && (rest == "" || rest[0] == '/' || folder == "/")
}

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(path, folder) })
}

// passesThrough reports whether any folder on the way to a path is within one of the folders.
func passesThrough(path string, folders []string) bool {
	parent := filepath.Dir(path)
	return parent != path && (withinAny(resolve(parent), folders) || passesThrough(parent, folders))
}

// outermost leaves out each path that is within another.
func outermost(paths []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !withinAny(path, kept) {
			kept = append(kept, path)
		}
	}
	return kept
}

// movableParents returns the folders above the paths that a command could
// rename, and so replace with all that is in them, outermost first.
func movableParents(paths, writable []string) (parents []string) {
	for _, path := range paths {
		for parent := filepath.Dir(path); withinAny(parent, writable) && !slices.Contains(writable, parent); parent = filepath.Dir(parent) {
			parents = append(parents, parent)
		}
	}
	slices.Sort(parents)
	return slices.Compact(parents)
}

// resolve follows the links in a path whose last parts may not exist.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// below puts each name in the folder; there are none without a folder.
func below(folder string, names []string) (paths []string) {
	if folder == "" {
		return nil
	}
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
