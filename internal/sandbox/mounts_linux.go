package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// mount makes everything read-only but the writable areas, and hides paths, in
// this process's own namespace. Without capabilities, no command can undo that.
func (l layout) mount() error {
	propagation := uintptr(unix.MS_SLAVE)
	if l.Landlock == 0 { // a disk that is mounted later would come in writable
		propagation = unix.MS_PRIVATE
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|propagation, ""); err != nil {
		return err
	}
	if err := l.mountAreas(); err != nil {
		return err
	}
	hidden := l.Hidden
	if l.Landlock == 0 { // a device can be written on a read-only mount
		hidden = append(hidden, entries("/dev", fs.ModeDevice)...)
	}
	for _, path := range hidden {
		if err := hide(path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func (l layout) mountAreas() error {
	areas, rootIsWritable := l.Areas, len(l.Areas) > 0 && l.Areas[0].Path == "/"
	if rootIsWritable {
		areas = areas[1:]
	}
	copies := make([]int, len(areas))
	for i, a := range areas {
		tree, err := copyTree(a.Path, a.Writable)
		if err != nil {
			return fmt.Errorf("%s: %w", a.Path, err)
		}
		defer unix.Close(tree)
		copies[i] = tree
	}
	// A mount point cannot be renamed. These end up beneath the copies, so they are no barrier to hard links.
	for _, folder := range l.Pinned {
		if err := unix.Mount(folder, folder, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
	}
	if !rootIsWritable {
		if err := makeReadOnly(unix.AT_FDCWD, "/"); err != nil {
			return err
		}
	}
	for i, a := range areas {
		if err := attach(copies[i], a.Path); err != nil {
			return fmt.Errorf("%s: %w", a.Path, err)
		}
	}
	return nil
}

// copyTree returns a copy of the mounts at and below a path, which is attached nowhere.
func copyTree(path string, writable bool) (int, error) {
	fd, err := openArea(path)
	if err != nil {
		return 0, err
	}
	defer unix.Close(fd)
	tree, err := unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
	if err == nil && !writable {
		err = makeReadOnly(tree, "")
	}
	return tree, err
}

func makeReadOnly(folder int, path string) error {
	return unix.MountSetattr(folder, path, unix.AT_RECURSIVE|unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func attach(tree int, path string) error {
	return unix.MoveMount(tree, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

// hide puts an empty and unreadable stand-in in the place of a file or folder. That of a folder
// has entries of the same names, so that a program tries to open its file, which is then named.
func hide(path string) error {
	if isFolder(path) {
		inside, _ := os.ReadDir(path) // what chipd cannot list needs no stand-in
		return errors.Join(cover(path, inside[:min(len(inside), maxEntries)]), makeReadOnly(unix.AT_FDCWD, path))
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// The stand-in has to be made in some folder, so its own is covered for a moment.
	folder := filepath.Dir(path)
	if err := cover(folder, []fs.DirEntry{fs.FileInfoToDirEntry(info)}); err != nil {
		return err
	}
	standIn, err := copyTree(path, false)
	if err != nil {
		return err
	}
	defer unix.Close(standIn)
	return errors.Join(unix.Unmount(folder, unix.MNT_DETACH), attach(standIn, path))
}

func cover(folder string, standIns []fs.DirEntry) error {
	if err := unix.Mount("hidden", folder, "tmpfs", 0, "mode=0100"); err != nil {
		return err
	}
	for _, entry := range standIns {
		path := filepath.Join(folder, entry.Name())
		create := func() error { return unix.Mknod(path, unix.S_IFREG, 0) }
		if entry.IsDir() {
			create = func() error { return unix.Mkdir(path, 0) }
		}
		if err := create(); err != nil {
			return err
		}
	}
	return nil
}
