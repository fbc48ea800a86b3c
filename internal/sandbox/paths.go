package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/chipd/chipd/internal/paths"
)

// passesThrough reports whether any folder on the way to a path is within one of the folders.
func passesThrough(path string, folders []string) bool {
	parent := filepath.Dir(path)
	return parent != path && (paths.InsideAny(paths.Canonical(parent), folders) || passesThrough(parent, folders))
}

// outermost leaves out each path that is within another.
func outermost(all []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(all)) {
		if !paths.InsideAny(path, kept) {
			kept = append(kept, path)
		}
	}
	return kept
}

// movableParents returns the folders above the paths that a command could
// rename, and so replace with all that is in them, outermost first.
func movableParents(all, writable []string) (parents []string) {
	for _, path := range all {
		for parent := filepath.Dir(path); paths.InsideAny(parent, writable) && !slices.Contains(writable, parent); parent = filepath.Dir(parent) {
			parents = append(parents, parent)
		}
	}
	slices.Sort(parents)
	return slices.Compact(parents)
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
