package sandbox

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// mount makes paths read-only or hides them, in this process's own namespace.
// Landlock then keeps the command from undoing that.
func (o order) mount() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	hidden := slices.DeleteFunc(slices.Clone(o.Hidden), func(path string) bool { return !exists(path) })
	// A mount point cannot be renamed.
	for _, folder := range movableParents(slices.Concat(o.ReadOnly, hidden), o.Writable) {
		if err := bind(folder, folder, 0); err != nil {
			return err
		}
	}
	for _, path := range o.ReadOnly {
		if err := bind(path, path, unix.MOUNT_ATTR_RDONLY); err != nil {
			return err
		}
	}
	for _, path := range hidden {
		if err := hide(path); err != nil {
			return err
		}
	}
	return nil
}

func bind(source, target string, attributes uint64) error {
	err := unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
	if err == nil && attributes != 0 {
		err = unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", target, err)
	}
	return nil
}

// hide puts an empty file or folder in the place of one.
func hide(path string) error {
	if !isFolder(path) {
		return bind(os.DevNull, path, unix.MOUNT_ATTR_RDONLY)
	}
	if err := unix.Mount("hidden", path, "tmpfs", unix.MS_RDONLY, "mode=0700"); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
