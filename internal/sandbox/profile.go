// Package sandbox confines a command and all its descendants to a workspace
// and loopback, and reports what it refused. docs/security.md says what that
// stops. It knows nothing of terminals, tasks or rules.
//
// A program that imports this package re-executes itself to launch a command
// on Linux, and for the self-test.
package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/paths"
)

// Request says what a command may do beyond the default. Its paths are absolute.
type Request struct {
	Workspace string
	// Folders are the workspace's further folders, each treated as it is.
	Folders []string
	// Hide lists paths that, like credentials, cannot be read unless a grant names them.
	Hide []string
	// Env locates the home folder and the caches. It must be the user's own:
	// whoever sets it chooses what is writable.
	Env []string
	// Private lists chipd's own folders, which no grant opens.
	Private []string
	Network bool
	// Write lists further paths, each as Grantable returns it.
	Write []string
}

// Profile is what one command may do. It does not change once made, and its
// paths have no symbolic links, except for those in readOnly.
type Profile struct {
	layers    []string
	workspace string
	temp      string // the command's TMPDIR, which all commands of a workspace share
	network   bool
	granted   []string
	writable  []string // none lies within another
	lent      []string // files that it may make and remove, in folders that are not writable
	readOnly  []string // within writable; they need not exist
	private   []string
	hidden    []string // the private folders and the credentials
	missing   []string // folders to make before the command starts
}

// NewProfile returns the profile for a request, or an error if this machine
// cannot enforce it. It changes nothing on disk.
func NewProfile(r Request) (*Profile, error) { return newProfile(r, Layers()) }

func newProfile(r Request, layers []string) (*Profile, error) {
	if len(layers) == 0 {
		return nil, errors.New("this machine has no sandbox")
	}
	for _, path := range slices.Concat([]string{r.Workspace}, r.Folders, r.Hide, r.Private, r.Write) {
		if !filepath.IsAbs(path) {
			return nil, fmt.Errorf("the sandbox needs an absolute path, not %q", path)
		}
	}
	p := &Profile{layers: layers, workspace: paths.Canonical(r.Workspace), network: r.Network}
	digest := sha256.Sum256([]byte(p.workspace))
	p.temp = filepath.Join(paths.Canonical(os.TempDir()), fmt.Sprintf("chipd-%d-%x", os.Geteuid(), digest[:4]))
	if err := p.grant(r.Write); err != nil {
		return nil, err
	}
	user := newUser(r.Env)
	p.writable = append([]string{p.temp}, p.granted...)
	settings := below(user.home, userSettings)
	for _, folder := range append([]string{r.Workspace}, r.Folders...) {
		folder = paths.Canonical(folder)
		settings = slices.Concat(settings, below(folder, projectSettings), agents.Settings(folder, user.home, user.getenv))
		if !paths.Inside(user.home, folder) {
			p.writable = append(p.writable, folder)
		}
	}
	p.allowCaches(user)
	gitSettings := p.allowGit(user.home)
	p.writable = outermost(p.writable)

	for _, path := range slices.Concat(gitSettings, settings) {
		if paths.InsideAny(path, p.writable) && !p.opens(paths.Canonical(path)) {
			p.readOnly = append(p.readOnly, path)
		}
	}
	for _, path := range slices.Concat(below(user.home, credentials), agents.Credentials(user.home, user.getenv), r.Hide) {
		if exists(path) && !p.opens(paths.Canonical(path)) {
			p.hidden = append(p.hidden, paths.Canonical(path))
		}
	}
	if err := p.hidePrivate(r.Private); err != nil {
		return nil, err
	}
	p.hidden = outermost(slices.Concat(p.hidden, p.private))
	return p, nil
}

// Grantable returns what must be granted for a command to write to an absolute
// path: the path itself without links or, since only what exists can be
// granted, the nearest folder above it that does. A missing path that ends in a
// slash stays as it is, and that folder is made when the command starts.
func Grantable(path string) string {
	target := paths.Canonical(path)
	if strings.HasSuffix(path, "/") && !exists(target) {
		return target + "/"
	}
	for !exists(target) && target != filepath.Dir(target) {
		target = filepath.Dir(target)
	}
	return target
}

func (p *Profile) grant(wanted []string) error {
	for _, path := range wanted {
		target := paths.Canonical(path)
		if !exists(target) {
			if !strings.HasSuffix(path, "/") {
				return fmt.Errorf("%s does not exist, so it cannot be granted; ask for write:%s", path, Grantable(path))
			}
			p.missing = append(p.missing, target)
		}
		p.granted = append(p.granted, target)
	}
	return nil
}

// allowCaches adds the caches that exist, and those of installed tools, which
// could not make their own.
func (p *Profile) allowCaches(u user) {
	for _, c := range u.caches() {
		// In a writable folder, an earlier command could have left a link to anywhere.
		if !filepath.IsAbs(c.path) || passesThrough(c.path, p.writable) {
			continue
		}
		if !exists(c.path) {
			if !u.hasProgram(c.tool) {
				continue
			}
			p.missing = append(p.missing, c.path)
		}
		p.writable = append(p.writable, paths.Canonical(c.path))
	}
}

func (p *Profile) hidePrivate(folders []string) error {
	for _, folder := range folders {
		folder = paths.Canonical(folder)
		if p.opens(folder) {
			return fmt.Errorf("%s is chipd's own, and no sandboxed command may write in it", folder)
		}
		if paths.InsideAny(folder, p.writable) {
			if !p.subtracts() {
				return fmt.Errorf("chipd's own folder %s lies in a writable one, and this machine cannot make the mount namespace that would hide it", folder)
			}
			p.missing = append(p.missing, folder) // or the command could make it
		}
		p.private = append(p.private, folder)
	}
	return nil
}

// Refuses reports whether a command may not make, change or remove an absolute path.
func (p *Profile) Refuses(path string) bool {
	path = paths.Canonical(path)
	return !paths.InsideAny(path, p.writable) || paths.InsideAny(path, p.protected()) || paths.InsideAny(path, p.hidden)
}

// Settings returns the hooks and settings that are protected in writable folders. They need not exist.
func (p *Profile) Settings() []string { return slices.Clone(p.readOnly) }

// opens reports whether the workspace or a grant names the path or something in it.
func (p *Profile) opens(path string) bool {
	return paths.Inside(p.workspace, path) || slices.ContainsFunc(p.granted, func(grant string) bool { return paths.Inside(grant, path) })
}

// protects reports whether a path of readOnly can be made so. What does not
// exist cannot be mounted on, and "git init" must be able to make it.
func (p *Profile) protects(path string) bool { return p.subtracts() && exists(path) }

// protected returns the paths of readOnly that can be made so, without links.
func (p *Profile) protected() (kept []string) {
	for _, path := range p.readOnly {
		if p.protects(path) && paths.InsideAny(paths.Canonical(path), p.writable) {
			kept = append(kept, paths.Canonical(path))
		}
	}
	return outermost(kept)
}

// subtracts reports whether a part of a writable folder can be protected.
func (p *Profile) subtracts() bool { return p.has(layerMounts) || p.has(layerSeatbelt) }

func (p *Profile) has(layer string) bool { return slices.Contains(p.layers, layer) }

// makeFolders makes what must exist before it can be allowed or hidden.
func (p *Profile) makeFolders() error {
	for _, folder := range p.missing {
		err := os.MkdirAll(folder, 0o700)
		if err != nil && (paths.InsideAny(folder, p.granted) || paths.InsideAny(folder, p.private)) {
			return err // only a cache can be done without
		}
	}
	return makeOwnFolder(p.temp)
}
