// Package sandbox confines a command and all its descendants to a workspace
// and loopback, and reports what it refused. docs/security.md says what that
// stops. It knows nothing of terminals, tasks or rules.
//
// A Profile says what one command may do. A Room is a sandbox as the kernel
// has it, which those commands of a Chat share whose profiles allow the same
// files. A Box is what one command has for itself: the network, and its report.
//
// A program that imports this package re-executes itself to keep a room on
// Linux, and for the self-test.
package sandbox

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/paths"
)

// Request says what a command may do beyond the default. Its paths are absolute.
type Request struct {
	// Workspace is writable, unless it is the home folder or above it.
	Workspace string
	// Folders are the workspace's further folders, each treated as it is.
	Folders []string
	// Hide lists paths that, like credentials, cannot be read unless a grant names them.
	Hide []string
	// Env locates the home folder, the temporary one and the caches, and may turn
	// layers off. It must be the user's own: whoever sets it chooses what is writable.
	Env []string
	// Private lists chipd's own folders, which no grant opens.
	Private []string
	Network bool
	// Write lists further paths, each as Grantable returns it.
	Write []string

	systemTemp string // stands in for /tmp in tests
}

// Profile is what one command may do. It does not change once made. Its paths
// have no symbolic links, except that a setting may itself be one.
type Profile struct {
	layers  []string
	user    user
	folders []string // those of the workspace that are writable
	ownTemp string   // the command's TMPDIR, where the user's cannot be writable
	network bool
	granted []string
	missing []string // folders to make before the command starts

	// Of these three, the innermost path that holds a file decides about it.
	writable []string
	readOnly []string
	reserved []string // settings that are missing or links, so that no mount can protect them

	singles  []string // entries that it may make and remove, in folders that are not writable
	probes   []string // beginnings of the paths of further such entries
	services []string // sockets, and folders of them, that come with a granted credential
	settings []string // all hooks and settings that no grant has opened, writable or not
	guarded  []string // those of them that would be writable otherwise
	private  []string
	hidden   []string // the private folders, the credentials and what the user hides
}

// NewProfile returns the profile for a request, or an error if this machine
// cannot enforce it. It changes nothing on disk.
func NewProfile(r Request) (*Profile, error) { return newProfile(r, LayersFor(r.Env)) }

func newProfile(r Request, layers []string) (*Profile, error) {
	if len(layers) == 0 {
		return nil, errors.New("this machine has no sandbox")
	}
	folders := append([]string{r.Workspace}, r.Folders...)
	for _, path := range slices.Concat(folders, r.Hide, r.Private, r.Write) {
		if !filepath.IsAbs(path) {
			return nil, fmt.Errorf("the sandbox needs an absolute path, not %q", path)
		}
	}
	p := &Profile{layers: layers, user: newUser(r.Env), network: r.Network, private: canonical(r.Private)}
	folders = canonical(folders)
	p.folders = slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return paths.Inside(p.user.home, folder) })
	p.writable = slices.Clone(p.folders)
	if err := p.grant(r.Write); err != nil {
		return nil, err
	}
	p.allowTemp(cmp.Or(r.systemTemp, "/tmp"), folders[0])
	p.allowCaches()
	p.protect(below(p.user.home, userSettings))
	for _, folder := range folders {
		p.allowGit(folder)
		p.protectProject(folder)
	}
	return p, p.hide(r.Hide)
}

// Grantable returns what must be granted for a command to write to an absolute
// path. That is the path without links if it exists, or if its folder does and
// this machine can grant one new entry. Otherwise it is the nearest folder above
// that exists. A missing path that ends in a slash stays as it is, and that
// folder is made when the command starts.
func Grantable(path string) string {
	target := paths.Canonical(path)
	for _, name := range credentials { // they are opened as a whole
		if before, _, found := strings.Cut(target, "/"+name+"/"); found && exists(before+"/"+name) && !exists(target) {
			return before + "/" + name
		}
	}
	if strings.HasSuffix(path, "/") && !exists(target) {
		return target + "/"
	}
	if exists(filepath.Dir(target)) && (&Profile{layers: Layers()}).seesNames() {
		return target
	}
	return nearestExisting(target)
}

func (p *Profile) grant(granted []string) error {
	for _, path := range granted {
		target := paths.Canonical(path)
		p.granted = append(p.granted, target)
		info, err := os.Stat(target)
		if err != nil && strings.HasSuffix(path, "/") {
			p.missing = append(p.missing, target)
		} else if err != nil || info.Mode().IsRegular() {
			p.singles = append(p.singles, target)
		}
		if err == nil || strings.HasSuffix(path, "/") {
			p.writable = append(p.writable, target)
		}
	}
	for _, target := range p.singles {
		if !p.mayWrite(target) && (!p.seesNames() || !exists(filepath.Dir(target))) {
			return fmt.Errorf("%s does not exist, so it cannot be granted; ask for write:%s", target, nearestExisting(target))
		}
	}
	return nil
}

// allowTemp makes the temporary folders writable. One that holds the home folder
// or chipd's own is left out where those cannot be closed within it.
func (p *Profile) allowTemp(system, workspace string) {
	home, users := p.user.home, cmp.Or(p.user.env["TMPDIR"], system)
	homeIsOpen := p.mayWrite(home)
	temps := []string{system, users}
	if !p.has(layerSeatbelt) {
		temps = append(temps, "/dev/shm")
	}
	for _, temp := range temps {
		folder := paths.Canonical(temp)
		holdsClosed := slices.ContainsFunc(append([]string{home}, p.private...), func(closed string) bool { return paths.Inside(closed, folder) })
		if !filepath.IsAbs(temp) || !isFolder(folder) || folder == home || folder == "/" || holdsClosed && !p.subtracts() {
			continue
		}
		if !p.couldBeDiverted(filepath.Clean(temp)) && !paths.InsideAny(folder, p.private) {
			p.writable = append(p.writable, folder)
		}
	}
	if !homeIsOpen && p.mayWrite(home) {
		p.readOnly = append(p.readOnly, home)
	}
	if isFolder(users) && !p.mayWrite(paths.Canonical(users)) {
		digest := sha256.Sum256([]byte(workspace))
		p.ownTemp = filepath.Join(paths.Canonical(system), fmt.Sprintf("chipd-%d-%x", os.Geteuid(), digest[:4]))
		p.writable = append(p.writable, p.ownTemp)
	}
}

// allowCaches adds the caches that exist, and those of installed tools, which
// could not make their own.
func (p *Profile) allowCaches() {
	isInstalled := p.user.programs()
	for _, c := range p.user.caches() {
		present := exists(c.path)
		if !filepath.IsAbs(c.path) || !present && !isInstalled(c.tool) {
			continue
		}
		folder := paths.Canonical(c.path)
		if folder != filepath.Clean(c.path) && p.couldBeDiverted(c.path) {
			continue
		}
		if !present {
			p.missing = append(p.missing, folder)
		}
		p.writable = append(p.writable, folder)
		if c.tool == "pnpm" { // it keeps its store in the project unless it can link a file to here
			p.probes = append(p.probes, filepath.Dir(folder)+"/_tmp_")
		}
	}
}

// couldBeDiverted reports whether the way to a path leads through a writable
// folder, where an earlier command could have left a link to anywhere.
func (p *Profile) couldBeDiverted(path string) bool {
	parent := filepath.Dir(path)
	return paths.Canonical(path) != path && (p.mayWrite(paths.Canonical(parent)) || p.couldBeDiverted(parent))
}

func (p *Profile) hide(chosen []string) error {
	for _, c := range p.user.credentials() {
		switch {
		case !exists(c.path):
		case p.opens(paths.Canonical(c.path)):
			p.services = append(append(p.services, paths.Canonical(c.path)), c.agent()...)
			p.allowFolders(c.agent()...)
		default:
			p.hidden = append(p.hidden, paths.Canonical(c.path))
		}
	}
	for _, path := range canonical(chosen) {
		if !exists(path) || p.opens(path) {
			continue
		}
		if p.mayWrite(path) && !p.subtracts() && !p.seesNames() {
			return fmt.Errorf("%s lies in a writable folder, and this machine cannot hide it there", path)
		}
		p.hidden = append(p.hidden, path)
	}
	for _, folder := range p.private {
		switch {
		case p.opens(folder):
			return fmt.Errorf("%s is chipd's own, and no sandboxed command may write in it", folder)
		case !p.mayWrite(folder):
		case !p.subtracts():
			return fmt.Errorf("chipd's own folder %s lies in a writable one, "+
				"and this machine cannot make the mount namespace that would hide it", folder)
		default:
			p.missing = append(p.missing, folder) // or the command could make it
		}
	}
	p.hidden = outermost(slices.Concat(p.hidden, p.private))
	return nil
}

// opens reports whether a folder of the workspace or a grant names the path or something in it.
func (p *Profile) opens(path string) bool {
	return holdsAny(path, p.folders) || holdsAny(path, p.granted)
}

// makeFolders makes what must exist before it can be allowed or hidden.
func (p *Profile) makeFolders() error {
	for _, folder := range p.missing {
		err := os.MkdirAll(folder, 0o700)
		if err != nil && (paths.InsideAny(folder, p.granted) || paths.InsideAny(folder, p.private)) {
			return err // only a cache can be done without
		}
	}
	if p.ownTemp == "" {
		return nil
	}
	return makeOwnFolder(p.ownTemp)
}
