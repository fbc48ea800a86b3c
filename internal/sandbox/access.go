package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/paths"
)

// Refuses reports whether a command may not write to an absolute path, which need not exist.
func (p *Profile) Refuses(path string) bool {
	path = paths.Canonical(path)
	return !p.mayWrite(path) && !p.isSingle(path)
}

// mayWrite takes a path without links, as the methods below do.
func (p *Profile) mayWrite(path string) bool {
	open := len(innermost(path, p.writable))
	return open > len(innermost(path, p.readOnly)) && open > len(innermost(path, p.reserved)) && !paths.InsideAny(path, p.hidden)
}

// mayChange reports whether the entry may be made or removed, which writes to its folder too.
func (p *Profile) mayChange(entry string) bool {
	return p.mayWrite(entry) && p.mayWrite(filepath.Dir(entry))
}

// draftSuffix ends the names under which programs write a file before they rename it, and those of SQLite's journals.
var draftSuffix = lazy.Regexp(`(-journal|-wal|-shm|\.lock|\.new|\.tmp[^/]*|\.[0-9]{5,}|~)$`)

// withoutDraftSuffix returns the file of which the path is a draft, or else the path.
func withoutDraftSuffix(path string) string { return draftSuffix().ReplaceAllString(path, "") }

// isSingle reports whether the path is allowed by its name, in a folder that is not writable.
func (p *Profile) isSingle(path string) bool {
	named := paths.InsideAny(path, p.singles) || len(p.singles) > 0 && slices.Contains(p.singles, withoutDraftSuffix(path)) ||
		slices.ContainsFunc(p.probes, func(start string) bool { return strings.HasPrefix(path, start) })
	return named && !p.mayWrite(filepath.Dir(path)) && !paths.InsideAny(path, p.settings) && !paths.InsideAny(path, p.hidden)
}

// area is a folder or file whose access differs from that of what holds it.
type area struct {
	Path     string
	Writable bool
}

// areas returns the writable and the read-only paths, each after those that hold it.
func (p *Profile) areas() (areas []area) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.writable, p.readOnly)))) {
		writable := p.mayWrite(path)
		if path == "/" && writable || writable != p.mayWrite(filepath.Dir(path)) && !paths.InsideAny(path, p.hidden) {
			areas = append(areas, area{path, writable})
		}
	}
	return areas
}

// movableParents returns the folders that a command could rename, and so replace
// with what is protected in them, outermost first.
func (p *Profile) movableParents() (parents []string) {
	for _, path := range slices.Concat(p.readOnly, p.hidden) {
		for parent := filepath.Dir(path); parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
			if p.mayChange(parent) {
				parents = append(parents, parent)
			}
		}
	}
	slices.Sort(parents)
	return slices.Compact(parents)
}

// subtracts reports whether the kernel can protect a part of a writable folder.
func (p *Profile) subtracts() bool { return p.has(layerMounts) || p.has(layerSeatbelt) }

// seesNames reports whether a path that does not exist can be allowed or refused.
func (p *Profile) seesNames() bool { return p.has(layerSeccomp) || p.has(layerSeatbelt) }

func (p *Profile) has(layer string) bool { return slices.Contains(p.layers, layer) }
