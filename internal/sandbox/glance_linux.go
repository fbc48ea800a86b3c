package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/paths"
)

// maxFolders is how many folders a broker remembers before it forgets them all.
const maxFolders = 1024

// glance is what a broker remembers so as to judge the calls of an install or a build, which come
// by the thousand. It may be out of date, as after a new link. That at worst leaves a
// call to the layers beneath, since whatever is not plainly allowed is looked at afresh.
type glance struct {
	folders map[string]string // from their paths as callers spell them to those without links
	thread  uint32            // the last whose directory was looked up; 0 once any has changed its own
	cwd     string
}

// plainlyAllowed reports whether the call can be left to the kernel after a glance.
func (b *broker) plainlyAllowed(c call, f fileCall) bool {
	guessed := make([]string, 0, 2)
	for i, args := range f.paths {
		target, found := b.guess(c, args)
		if f.reads(c) {
			return !found || b.plainlyReadable(target)
		}
		if !b.Profile.mayChange(target) || b.wouldPoint(target) || f.follows(c, i) && isLink(target) {
			return false
		}
		guessed = append(guessed, target)
	}
	movesProtected := f.effect == renames && slices.ContainsFunc(guessed, b.Profile.holdsProtected)
	return !movesProtected && !b.kernelWouldRefuse(c, f, guessed)
}

// plainlyReadable looks for a link only where the names of credentials and hidden files are.
func (b *broker) plainlyReadable(file string) bool {
	p, folder := b.Profile, filepath.Dir(file)
	return file != "" && !b.AllReads && !paths.Inside(file, "/dev") && file != sudoSettings && !paths.InsideAny(file, p.hidden) &&
		b.isReadable(file) && (folder != p.user.home && !slices.Contains(p.folders, folder) || !isLink(file))
}

// guess returns a path of the call with no link in its folder, or "" if it cannot tell.
// The folder may not be found.
func (b *broker) guess(c call, args pathArgs) (target string, found bool) {
	from, path := b.readPath(c, args)
	folder, name := filepath.Split(strings.TrimSuffix(path, "/"))
	switch {
	case name == "" || name == "." || name == "..":
		return "", true
	case folder == "":
		folder = b.base(c, from)
	case strings.HasPrefix(folder, "/usr/lib/") && !strings.Contains(folder, ".."): // each start of a program looks for dozens of files there
	case filepath.IsAbs(folder):
		folder = b.resolve(folder)
	default:
		if base := b.base(c, from); base != "" {
			folder = b.resolve(base + "/" + folder)
		} else {
			folder = ""
		}
	}
	if folder == "" || paths.Inside(folder, "/proc") {
		return "", folder != ""
	}
	return strings.TrimSuffix(folder, "/") + "/" + name, true
}

// base is call.folder, but looks up a thread's directory only once for a run of its calls.
func (g *glance) base(c call, from int32) string {
	if from != unix.AT_FDCWD {
		return c.folder(from)
	}
	if g.thread != c.thread {
		g.thread, g.cwd = c.thread, c.folder(from)
	}
	return g.cwd
}

// resolve is realPath, as it was when the folder was first found.
func (g *glance) resolve(folder string) string {
	target, known := g.folders[folder]
	if known {
		return target
	}
	if g.folders == nil || len(g.folders) >= maxFolders {
		g.folders = map[string]string{}
	}
	if target = realPath(folder); target != "" {
		g.folders[folder] = target
	}
	return target
}

func isLink(path string) bool {
	_, err := unix.Readlink(path, make([]byte, 1))
	return err == nil
}
