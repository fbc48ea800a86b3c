package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/paths"
)

// watchRead names the reads of what is hidden, and makes those that Landlock would refuse without reason.
func (b *broker) watchRead(c call, f fileCall, target string) {
	switch p := b.Profile; {
	case paths.InsideAny(target, p.hidden) && !exists(target):
		b.finish(c, unix.ENOENT)
	case paths.InsideAny(target, p.hidden):
		refusal, further := p.refusedRead(target)
		b.add(refusal, further...)
		b.finish(c, unix.EACCES)
	case isTerminal(target):
		b.openTerminal(c, target, f.flagsOf(c))
	case !b.isReadable(target) && fileType(target) == unix.S_IFREG:
		b.openNewer(c, target, f.flagsOf(c))
	default:
		b.noteTelltale(c, target)
		b.proceed(c)
	}
}

// isReadable reports whether Landlock is sure to allow reading a file. Its rules
// for the entries beside a hidden path are for those that were there when the room was built.
func (b *broker) isReadable(file string) bool {
	if b.Landlock == 0 {
		return true
	}
	for end := strings.LastIndexByte(file, '/'); end > 0; end = strings.LastIndexByte(file[:end], '/') {
		if b.room.readable[file[:end]] {
			return true
		}
	}
	return b.Profile.mayWrite(filepath.Dir(file))
}

// openNewer opens a regular file that may be newer than the room.
func (b *broker) openNewer(c call, path string, flags int) {
	pinned, target, err := pin(path, unix.O_NOFOLLOW)
	if err != nil {
		b.proceed(c)
		return
	}
	defer unix.Close(pinned)
	var stat unix.Stat_t
	if target != path || unix.Fstat(pinned, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || paths.Inside(path, "/proc") {
		b.proceed(c)
		return
	}
	fd, err := unix.Open(descriptorPath(pinned), unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC|flags&unix.O_DIRECTORY, 0)
	b.finishOpen(c, fd, flags, err)
}

func isTerminal(path string) bool {
	return filepath.Dir(path) == terminalsFolder && filepath.Base(path) != "ptmx"
}

// openTerminal opens before it judges, so that the terminal's number cannot pass to another in between.
func (b *broker) openTerminal(c call, path string, flags int) {
	fd, err := unix.Open(path, flags&unix.O_ACCMODE|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err == nil && !b.ownsTerminal(c, path) {
		unix.Close(fd)
		b.add(Refusal{Kind: Other, Target: "the terminal " + path})
		err = unix.EACCES
	}
	b.finishOpen(c, fd, flags, err)
}

// ownsTerminal reports whether the terminal is the command's, or one that a process of its chat has made.
func (b *broker) ownsTerminal(c call, path string) bool {
	return slices.Contains(b.terminals, path) || b.findProcess(c, holds(func(pid, fd int, target string) bool {
		return filepath.Base(target) == "ptmx" && procField(procPath(pid, fmt.Sprint("fdinfo/", fd)), "tty-index") == filepath.Base(path)
	})) != 0
}
