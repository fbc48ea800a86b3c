package paths

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// The limits of Linux, which are the most generous.
const maxPath, maxLinks = 4096, 40

// Resolve returns where a path leads, whose last parts need not exist. It follows
// every link, also one whose target is missing, since a write would make that.
// Where case is ignored, folders have that of their names on disk. The result is
// "" if no file can have the path, as when links form a loop.
func Resolve(path string) string {
	if hasNoLinks(path) {
		return filepath.Clean(path)
	}
	links := maxLinks
	return resolve(path, &links)
}

// Canonical is the same for every spelling of a path. It is Resolve, but only
// cleans a path that leads nowhere.
func Canonical(path string) string { return cmp.Or(Resolve(path), clean(path)) }

func resolve(path string, linksLeft *int) string {
	if len(path) > maxPath {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return asOnDisk(resolved)
	}
	// The path is not cleaned, since ".." after a link goes elsewhere than it seems to.
	parent, name := filepath.Split(strings.TrimRight(filepath.ToSlash(path), "/"))
	if parent == "" || name == "" {
		return ""
	}
	if parent = resolve(parent, linksLeft); parent == "" {
		return ""
	}
	path = filepath.Join(parent, name)
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if *linksLeft--; *linksLeft < 0 {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = parent + "/" + target
	}
	return resolve(target, linksLeft)
}
