package problems

import (
	"bufio"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/chipd/chipd/internal/lazy"
)

const (
	maxLookups   = 20_000   // of a path on disk
	maxEntries   = 30_000   // that a search of the project's folders looks at
	maxReadBytes = 16 << 20 // of all source files together
)

// files turns the names in a command's output into paths.
type files struct {
	root    fs.FS
	command Command
	dirs    func() []string            // see directories
	tree    func() map[string][]string // see listTree
	entered []string                   // the folders that make is in, the last first
	regular map[string]bool            // by path
	source  io.LimitedReader           // counts down maxReadBytes
}

func newFiles(root fs.FS, command Command) *files {
	f := &files{root: root, command: command, regular: map[string]bool{}, source: io.LimitedReader{N: maxReadBytes}}
	f.dirs, f.tree = sync.OnceValue(f.directories), sync.OnceValue(f.listTree)
	return f
}

// slashed spells a path of Windows as all are spelled here: without its drive, and with slashes.
func slashed(name string) string { return filepath.ToSlash(name[len(filepath.VolumeName(name)):]) }

// inRoot turns an absolute path into a name in f.root.
func inRoot(absolute string) string { return path.Join(".", absolute) }

func (f *files) isDir(absolute string) bool {
	info, err := fs.Stat(f.root, inRoot(absolute))
	return err == nil && info.IsDir()
}

func (f *files) isRegular(absolute string) bool {
	regular, known := f.regular[absolute]
	if !known && len(f.regular) < maxLookups {
		info, err := fs.Stat(f.root, inRoot(absolute))
		regular = err == nil && info.Mode().IsRegular()
		f.regular[absolute] = regular
	}
	return regular
}

var directoryChange = lazy.Regexp("(Entering|Leaving) directory [`'‘\"](.*)['’\"]$")

func (f *files) followDirectory(text string) {
	const deepest = 32
	if !strings.Contains(text, "ing directory ") {
		return
	}
	match := directoryChange().FindStringSubmatch(text)
	if match == nil {
		return
	}
	dir := join(f.dirs()[0], slashed(match[2]))
	if match[1] == "Entering" {
		f.entered = slices.Insert(f.entered[:min(len(f.entered), deepest)], 0, dir)
	} else if i := slices.Index(f.entered, dir); i >= 0 {
		f.entered = slices.Delete(f.entered, i, i+1)
	}
}

// locate looks for a name in the folders that the command has been in. The path
// is "" for a library's file.
func (f *files) locate(name string) (own string, exists bool) {
	name = slashed(name)
	if rest, isURL := strings.CutPrefix(name, "///"); isURL {
		if plain, err := url.PathUnescape(rest); err == nil {
			name = "/" + plain
		}
	}
	for _, dir := range slices.Concat(f.entered, f.dirs()) {
		if absolute := join(dir, name); f.isRegular(absolute) {
			return f.unlessLibrary(absolute), true
		}
	}
	return "", false
}

// resolve is like locate, but also takes the one file below those folders whose
// path ends in name, or one relative to a folder above. It returns "" if there is none.
func (f *files) resolve(name string) string {
	name = slashed(name)
	if own, exists := f.locate(name); exists || path.IsAbs(name) || name == "" {
		return own
	}
	switch candidates := f.search(name); len(candidates) {
	case 0:
		return f.locateAbove(name)
	case 1:
		return candidates[0]
	}
	return ""
}

// search returns the project's files whose paths end in name, the least deep first.
func (f *files) search(name string) (paths []string) {
	suffix := "/" + path.Clean(name)
	for _, candidate := range f.tree()[path.Base(name)] {
		if strings.HasSuffix(candidate, suffix) {
			paths = append(paths, candidate)
		}
	}
	return paths
}

// locateAbove serves a tool that is run in a member of a workspace, and names files from its root.
func (f *files) locateAbove(name string) string {
	for dir := f.dirs()[0]; dir != path.Dir(dir) && strings.Contains(name, "/"); dir = path.Dir(dir) {
		if absolute := path.Join(dir, name); f.isRegular(absolute) {
			return f.unlessLibrary(absolute)
		}
	}
	return ""
}

// listTree returns the paths of the project's files by their last name. It goes
// down level by level, so that its limit costs the deepest folders.
func (f *files) listTree() map[string][]string {
	tree, entries := map[string][]string{}, 0
	for queue := []string{f.dirs()[0]}; len(queue) > 0 && entries < maxEntries; queue = queue[1:] {
		listed, _ := fs.ReadDir(f.root, inRoot(queue[0])) // a folder that cannot be read has no files to offer
		entries += len(listed)
		for _, entry := range listed {
			switch name := entry.Name(); {
			case entry.Type().IsRegular():
				tree[name] = append(tree[name], path.Join(queue[0], name))
			case entry.IsDir() && name[0] != '.' && name != "target" && !libraryFolder().MatchString("/"+name+"/"):
				queue = append(queue, path.Join(queue[0], name))
			}
		}
	}
	return tree
}

var (
	libraryFolder = lazy.Regexp(`/(?:node_modules|(?:site|dist)-packages|vendor|\.?venv|\.cargo|\.yarn|pkg/mod)/`)
	// Outside the command's folders, these hold toolchains.
	systemFolder = lazy.Regexp(`^/(?:usr|opt|nix|snap|lib|rustc|Library|System|Applications)/|/\.[a-zA-Z]|/lib/(?:python|ruby|perl)|/src/(?:runtime|testing)/`)
)

func (f *files) unlessLibrary(absolute string) string {
	for _, dir := range f.dirs() {
		if inside, ok := strings.CutPrefix(absolute, dir+"/"); ok {
			if libraryFolder().MatchString("/" + inside) {
				return ""
			}
			return absolute
		}
	}
	// The folders that hold the command's own say nothing about the file.
	shared := f.command.Dir
	for !strings.HasPrefix(absolute, shared+"/") && shared != path.Dir(shared) {
		shared = path.Dir(shared)
	}
	if strings.Count(shared, "/") < 2 {
		shared = ""
	}
	if rest := absolute[len(shared):]; libraryFolder().MatchString(rest) || systemFolder().MatchString(rest) {
		return ""
	}
	return absolute
}

// hasLine reports whether a line of a file is text, blanks aside.
func (f *files) hasLine(absolute string, number int, text string) bool {
	file, err := f.root.Open(inRoot(absolute))
	if err != nil {
		return false
	}
	defer file.Close()
	f.source.R = file
	for lines := bufio.NewScanner(&f.source); lines.Scan(); number-- {
		if number == 1 {
			return strings.TrimSpace(lines.Text()) == strings.TrimSpace(text)
		}
	}
	return false
}
