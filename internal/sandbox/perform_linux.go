package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/paths"
)

// kernelWouldRefuse reports whether a call within writable folders fails only because of how the room is built.
func (b *broker) kernelWouldRefuse(c call, f fileCall, targets []string) bool {
	switch f.effect {
	case truncates: // or rather, would not refuse one outside
		return !b.Mounts && b.Landlock < abiTruncate
	case changesOwner: // a user namespace has one group only
		group := int(int32(c.args[f.value()+1]))
		return b.Mounts && os.Geteuid() != 0 && group != -1 && group != os.Getegid()
	case links, renames:
		from, to := filepath.Dir(targets[0]), filepath.Dir(targets[1])
		crosses := b.Mounts && b.room.areaOf(from) != b.room.areaOf(to) || b.Landlock == abiRefer-1 && from != to
		return crosses && b.Profile.mayWrite(targets[0]) && b.Profile.mayWrite(targets[1])
	}
	return false
}

// areaOf returns the innermost area that holds the path.
func (r *Room) areaOf(path string) area {
	for _, a := range slices.Backward(r.plan.Areas) {
		if paths.Inside(path, a.Path) {
			return a
		}
	}
	return area{}
}

// entry is a name in a folder that is held open, so that no link made since can move it.
type entry struct {
	folder     int
	name, path string
}

// perform makes a call for the caller. It holds each folder open, judges the call again by where that
// folder really is, and follows no link from there. It makes no link among the singles, so they lead nowhere else.
func (b *broker) perform(c call, f fileCall, targets []string) {
	p := b.Profile
	var entries []entry
	for _, target := range targets {
		fd, folder, err := pin(filepath.Dir(target), 0)
		if err != nil {
			b.finish(c, err)
			return
		}
		defer unix.Close(fd)
		e := entry{fd, filepath.Base(target), filepath.Join(folder, filepath.Base(target))}
		allowed := p.isSingle(e.path) || p.mayChange(e.path) || f.effect < makesFolder && p.mayWrite(e.path)
		if !allowed || f.effect == renames && p.holdsProtected(e.path) {
			b.finish(c, refusalOfWrongKind(f))
			return
		}
		entries = append(entries, e)
	}
	first, last, flags := entries[0], entries[len(entries)-1], f.flagsOf(c)
	switch f.effect {
	case opens:
		const kept = unix.O_ACCMODE | unix.O_CREAT | unix.O_EXCL | unix.O_TRUNC | unix.O_APPEND
		fd, err := unix.Openat(first.folder, first.name, flags&kept|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, c.mode(f.value()))
		b.finishOpen(c, fd, flags, err)
	case makesFolder:
		b.finish(c, unix.Mkdirat(first.folder, first.name, c.mode(f.value())))
	case removes:
		b.finish(c, unix.Unlinkat(first.folder, first.name, flags))
	case renames:
		if p.isSingle(last.path) != p.isSingle(first.path) && (p.isSingle(last.path) || flags&unix.RENAME_EXCHANGE != 0) {
			b.finish(c, unix.EXDEV) // it could be a link; programs then copy
			return
		}
		b.finish(c, unix.Renameat2(first.folder, first.name, last.folder, last.name, uint(flags&^unix.RENAME_WHITEOUT)))
	case changesOwner:
		owner, group := int(int32(c.args[f.value()])), int(int32(c.args[f.value()+1]))
		b.finish(c, unix.Fchownat(first.folder, first.name, owner, group, unix.AT_SYMLINK_NOFOLLOW))
	case changesAttributes, makesSpecial:
		b.proceed(c)
	default:
		b.finish(c, b.performOnFile(c, f, first, last))
	}
}

// refusalOfWrongKind is what the kernel would have said: a hard link to a file outside is as to another disk.
func refusalOfWrongKind(f fileCall) error {
	if f.effect == links {
		return unix.EXDEV
	}
	return unix.EACCES
}

// performOnFile is for the calls that can only be kept from following a link by holding their file open.
func (b *broker) performOnFile(c call, f fileCall, file, to entry) error {
	fd, err := unix.Openat(file.folder, file.name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	switch {
	case stat.Mode&unix.S_IFMT == unix.S_IFLNK:
		return refusalOfWrongKind(f)
	case f.effect == links:
		return unix.Linkat(unix.AT_FDCWD, descriptorPath(fd), to.folder, to.name, unix.AT_SYMLINK_FOLLOW)
	case f.effect == truncates:
		return unix.Truncate(descriptorPath(fd), int64(c.args[f.value()]))
	}
	return unix.Chmod(descriptorPath(fd), uint32(c.args[f.value()])&0o777)
}

// finishOpen gives the caller a file that was opened here without blocking.
func (b *broker) finishOpen(c call, fd, flags int, err error) {
	if err == nil {
		_ = unix.SetNonblock(fd, flags&unix.O_NONBLOCK != 0) // the descriptor is valid
	}
	b.finishWith(c, fd, flags, err)
}
