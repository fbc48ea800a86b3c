package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/chipd/chipd/internal/paths"
)

// innermost returns the longest of the folders that the path is inside, or "".
func innermost(path string, folders []string) (found string) {
	for _, folder := range folders {
		if len(folder) > len(found) && paths.Inside(path, folder) {
			found = folder
		}
	}
	return found
}

// holdsAny reports whether one of the paths is inside the folder.
func holdsAny(folder string, all []string) bool {
	return slices.ContainsFunc(all, func(path string) bool { return paths.Inside(path, folder) })
}

// outermost leaves out each path that is inside another.
func outermost(all []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(all)) {
		if !paths.InsideAny(path, kept) {
			kept = append(kept, path)
		}
	}
	return kept
}

func canonical(all []string) (resolved []string) {
	for _, path := range all {
		resolved = append(resolved, paths.Canonical(path))
	}
	return resolved
}

// below puts each name in the folder; there are none without a folder.
func below(folder string, names []string) (all []string) {
	if folder == "" {
		return nil
	}
	for _, name := range names {
		all = append(all, filepath.Join(folder, name))
	}
	return all
}

func nearestExisting(path string) string {
	for !exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
