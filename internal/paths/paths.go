// Package paths spells, resolves and compares the paths of files and folders as this system does.
package paths

import (
	"os"
	"path/filepath"
	"slices"

	"go.lsp.dev/uri"
)

// FromURI returns the absolute path that an editor means by a URI, or by a plain path.
func FromURI(location string) (path string, ok bool) {
	if !filepath.IsAbs(location) {
		parsed, err := uri.ParseStrict(location)
		if err != nil {
			return "", false
		}
		location = pathOf(parsed)
	}
	return clean(location), filepath.IsAbs(location)
}

// Inside reports whether the path is the folder or lies below it. It compares
// names only, so both must be clean, and resolved if links matter. Nothing is inside "".
func Inside(path, folder string) bool {
	end := len(folder)
	if end == 0 || len(path) < end || !sameSpelling(path[:end], folder) {
		return false
	}
	return len(path) == end || os.IsPathSeparator(path[end]) || os.IsPathSeparator(folder[end-1])
}

// InsideAny reports whether the path is Inside one of the folders.
func InsideAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Inside(path, folder) })
}
