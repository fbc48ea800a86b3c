// Package paths spells the paths of files and folders as this system does.
package paths

import (
	"path/filepath"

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

// Canonical is the same for every spelling of a folder that exists: links are
// followed, and where case is ignored, it has that of the names on disk.
func Canonical(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return clean(path)
	}
	return asOnDisk(resolved)
}
