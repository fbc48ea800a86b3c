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

const (
	// maxNeeds is how many needs a command can state.
	maxNeeds = 16
	// manySiblings is how many needs in one folder become one for the folder.
	manySiblings = 4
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

// canGrant is false for the root folder, which would leave little of a sandbox.
func (p *Profile) canGrant(path string) bool {
	return path != filepath.Dir(path) && (p.subtracts() || !holdsAny(path, p.private))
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

// advise returns the needs that the profile has, with the wanted ones. It is nil without any of those.
func (p *Profile) advise(wanted []string) (needs []string) {
	if len(wanted) == 0 {
		return nil
	}
	if p.network {
		needs = append(needs, Network)
	}
	for _, path := range p.granted {
		needs = append(needs, Write+":"+path)
	}
	siblings := map[string]int{}
	for _, need := range wanted {
		siblings[p.widened(need)]++
	}
	for _, need := range wanted {
		if siblings[p.widened(need)] >= manySiblings {
			need = p.widened(need)
		}
		if len(needs) < maxNeeds && !slices.Contains(needs, need) {
			needs = append(needs, need)
		}
	}
	return needs
}

// widened returns the need for the folder around that of a need, if that would do instead.
func (p *Profile) widened(need string) string {
	path, isWrite := strings.CutPrefix(need, Write+":")
	path = filepath.Clean(path)
	info, err := os.Stat(path)
	isSocket := err == nil && info.Mode().Type() == fs.ModeSocket
	if !isWrite || isSocket || !p.canGrant(filepath.Dir(path)) || paths.InsideAny(path, slices.Concat(p.hidden, p.settings, p.guarded)) {
		return need
	}
	return Write + ":" + filepath.Dir(path)
}
