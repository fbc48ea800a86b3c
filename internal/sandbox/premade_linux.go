package sandbox

import (
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// refusedFolders are the last that commands were not allowed to make, and are likely to try again with a grant.
var refusedFolders struct {
	sync.Mutex
	paths []string // at most maxWanted
}

func noteRefusedFolder(path string) {
	refusedFolders.Lock()
	defer refusedFolders.Unlock()
	all := append(slices.DeleteFunc(refusedFolders.paths, func(other string) bool { return other == path }), path)
	refusedFolders.paths = all[max(0, len(all)-maxWanted):]
}

func wasRefused(folder string) bool {
	refusedFolders.Lock()
	defer refusedFolders.Unlock()
	return slices.Contains(refusedFolders.paths, folder)
}

// premade are the granted folders that had to be made for a room to be built, and that a command may believe to
// be missing. One that it is known to make itself waits under another name, since "cp -r" and installers act
// differently on a folder that exists. Its mount and Landlock's rule move with it.
type premade struct {
	folders []string // that the command has not tried to make yet; they belong to its broker

	mu      sync.Mutex
	waiting []string // those that are under their other name
}

func otherName(folder string) string {
	return filepath.Join(filepath.Dir(folder), ".chipd-new-"+filepath.Base(folder))
}

func renameToNew(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

func newPremade(p *Profile) *premade {
	m := &premade{}
	for _, folder := range p.missing {
		if !slices.Contains(p.granted, folder) || p.mayChange(folder) {
			continue
		}
		m.folders = append(m.folders, folder)
		if wasRefused(folder) && !hasEntries(folder) && renameToNew(folder, otherName(folder)) == nil {
			m.waiting = append(m.waiting, folder)
		}
	}
	return m
}

// make reports whether this is the command's first making of one of the folders, which is thereby done.
func (m *premade) make(folder string, mode uint32) bool {
	if !slices.Contains(m.folders, folder) {
		return false
	}
	m.folders = slices.DeleteFunc(m.folders, func(other string) bool { return other == folder })
	m.reveal(func(other string) bool { return other == folder })
	if fd, err := openArea(folder); err == nil {
		_ = unix.Chmod(descriptorPath(fd), mode) // it stays private otherwise
		unix.Close(fd)
	}
	return true
}

// reveal puts the waiting folders in their place that pass the test.
func (m *premade) reveal(test func(folder string) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting = slices.DeleteFunc(m.waiting, func(folder string) bool { return test(folder) && renameToNew(otherName(folder), folder) == nil })
}
