package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/paths"
)

// change is what a refused call would have done to its target.
type change int

const (
	changesContent change = iota
	changesEntry          // makes, removes or renames a regular file
	changesNewFolder
	changesParent // does what no grant of a single entry allows, such as making a link
)

// randomName matches what mkstemp and its like make, which a rerun would not make again.
var randomName = lazy.Regexp(`(?i:te?mp)|[0-9]{5}|[a-z0-9][A-Z][a-zA-Z0-9]{0,4}$|[A-Z0-9][a-z]+[0-9][a-zA-Z0-9]{0,3}$`)

// needToWrite words a grant that allows a refused write, and the writes that
// are likely to follow it, since a program stops at its first. It is "" if none does.
func (p *Profile) needToWrite(target string, what change) string {
	path := p.toGrant(target, what)
	if paths.InsideAny(target, p.private) || !p.canGrant(path) {
		return ""
	}
	holdsTarget := path != target && paths.Inside(target, path)
	if !exists(path) && !p.mayWrite(filepath.Dir(path)) && (holdsTarget || what == changesNewFolder) {
		path += "/"
	}
	return Write + ":" + path
}

func (p *Profile) toGrant(target string, what change) string {
	file, parent := withoutDraftSuffix(target), filepath.Dir(target)
	if protected := innermost(file, slices.Concat(p.hidden, p.settings, p.guarded)); protected != "" {
		return paths.Canonical(protected) // only that lifts the protection
	}
	for folder := parent; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if isRepository(folder) {
			return folder
		}
	}
	if folder := p.user.toolFolder(target); folder != "" {
		return folder
	}
	info, err := os.Lstat(target)
	switch {
	case what == changesContent:
		return target
	case what == changesParent, !p.user.isBroad(parent), err == nil && info.Mode().Type()&(fs.ModeDir|fs.ModeSymlink) != 0:
		return parent
	case what == changesNewFolder:
		file = target
	}
	if !exists(file) && randomName().MatchString(filepath.Base(file)) {
		return parent
	}
	return file
}

// refusedRead also returns the needs that the use of a credential leads to.
func (p *Profile) refusedRead(target string) (refusal Refusal, further []string) {
	for _, c := range p.user.credentials() {
		if c.isRemote() && !p.network && paths.Inside(target, paths.Canonical(c.path)) {
			further = []string{Network}
		}
	}
	return Refusal{Read, target, p.needToWrite(target, changesContent)}, further
}

// needToConnect words the grant for a Unix socket.
func (p *Profile) needToConnect(socket string) string {
	for _, c := range p.user.credentials() {
		if exists(c.path) && paths.InsideAny(socket, c.agent()) {
			return Write + ":" + paths.Canonical(c.path)
		}
	}
	if paths.InsideAny(socket, p.private) {
		return ""
	}
	return Write + ":" + socket
}

// isRemote reports whether the credential is of no use without the network.
func (c credential) isRemote() bool {
	return slices.Contains([]string{".aws", ".azure", ".kube", ".config/gcloud", ".config/gh", ".git-credentials"}, c.name)
}

// toolBases hold a folder for each tool. They are relative to the home folder.
var toolBases = []string{
	".cache", ".config", ".local", ".local/share", ".local/state", "Library/Caches", "Library/Application Support",
}

// isBroad reports whether a folder holds so much that one entry is no reason to grant it.
func (u user) isBroad(folder string) bool {
	return paths.Inside(u.home, folder) || slices.Contains(below(u.home, toolBases), folder)
}

// toolFolder returns the folder of one tool, such as ~/.cargo or ~/.cache/tool, that holds the path, or "".
func (u user) toolFolder(path string) string {
	base := innermost(filepath.Dir(path), append(below(u.home, toolBases), u.home))
	name, _, holds := strings.Cut(strings.TrimPrefix(path, base+"/"), "/")
	if base == "" || !holds || base == u.home && !strings.HasPrefix(name, ".") {
		return ""
	}
	return filepath.Join(base, name)
}
