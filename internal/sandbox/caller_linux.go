package sandbox

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// call is struct seccomp_notif. Its methods look at the process that makes it.
type call struct {
	id     uint64
	thread uint32
	_      uint32
	number int32
	_      uint32
	_      uint64
	args   [6]uint64
}

// read fills as much of buf as it can from the caller's memory.
func (c call) read(address uint64, buf []byte) []byte {
	if len(buf) == 0 {
		return nil
	}
	local := unix.Iovec{Base: &buf[0]}
	local.SetLen(len(buf))
	n, _ := unix.ProcessVMReadv(int(c.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buf)}}, 0)
	return buf[:max(n, 0)]
}

// readString reads little at first, since most paths are short.
func (c call) readString(address uint64, buf []byte) []byte {
	const usual = 256
	text, _, ended := bytes.Cut(c.read(address, buf[:usual]), []byte{0})
	if !ended {
		text, _, _ = bytes.Cut(c.read(address, buf), []byte{0})
	}
	return text
}

// absolute returns a path of the caller's, relative to its descriptor of a folder or
// AT_FDCWD, as one that holds here too, or "". An empty path stands for the
// descriptor's file. The result is not cleaned, since ".." may follow a link.
func (c call) absolute(from int32, path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	base := c.folder(from)
	if base == "" || path == "" && from == unix.AT_FDCWD {
		return ""
	}
	return strings.TrimSuffix(base+"/"+path, "/")
}

// folder returns the path, without links, of a descriptor of the caller's or of AT_FDCWD, or "".
func (c call) folder(fd int32) string {
	link := "cwd"
	if fd != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(int(fd))
	}
	path, _ := os.Readlink(procPath(int(c.thread), link))
	if !strings.HasPrefix(path, "/") || strings.HasSuffix(path, " (deleted)") {
		return ""
	}
	return path
}

// ownFolders mean something else in each process. The second of each pair is what they are in its folder of /proc.
var ownFolders = [][2]string{{"/dev/fd/", "fd/"}, {"/proc/self/", ""}, {"/proc/thread-self/", ""}}

// locate returns an absolute path of the caller's without links, or "" if its folder does not
// exist or it leads to a pipe or the like. The last part need not exist, and is followed only if asked.
func (c call) locate(path string, follow bool) string {
	const maxLinks = 8
	for range maxLinks {
		for _, own := range ownFolders {
			if rest, found := strings.CutPrefix(path, own[0]); found {
				path = procPath(int(c.thread), own[1]+rest)
			}
		}
		folder, name := filepath.Split(strings.TrimRight(path, "/"))
		if folder = realPath(folder); folder == "" {
			return ""
		}
		path = filepath.Join(folder, name)
		link, err := os.Readlink(path)
		switch {
		case !follow || err != nil:
			return path
		case strings.HasPrefix(folder, "/proc/") && (!filepath.IsAbs(link) || strings.HasSuffix(link, " (deleted)")):
			return ""
		case filepath.IsAbs(link):
			path = link
		default:
			path = folder + "/" + link
		}
	}
	return ""
}

func (c call) copyDescriptor(fd int) (int, error) {
	const pidfdThread = unix.O_EXCL
	process, err := unix.PidfdOpen(int(c.thread), pidfdThread)
	if errors.Is(err, unix.EINVAL) { // before Linux 6.9
		leader, _ := strconv.Atoi(c.status("Tgid"))
		process, err = unix.PidfdOpen(leader, 0)
	}
	if err != nil {
		return 0, err
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, fd, 0)
}

// mode returns the mode in an argument without the bits of the caller's umask.
func (c call) mode(arg int) uint32 {
	umask, _ := strconv.ParseUint(c.status("Umask"), 8, 32)
	return uint32(c.args[arg]&^umask) & 0o777
}

func (c call) status(field string) string { return procField(procPath(int(c.thread), "status"), field) }

// procField returns the value of a line "NAME: VALUE" that is not a file's first, or "".
func procField(path, name string) string {
	text, _ := os.ReadFile(path) // a process that is gone has no fields
	_, rest, _ := strings.Cut(string(text), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// pin returns a descriptor of what a path leads to, and that thing's own path. It follows no link
// of /proc, which could lead to where paths mean something else. The flag is O_NOFOLLOW or none.
func pin(path string, flag uint64) (fd int, target string, err error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC | flag, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	fd, err = unix.Openat2(unix.AT_FDCWD, path, &how)
	if err != nil {
		return 0, "", err
	}
	target, err = os.Readlink(descriptorPath(fd))
	if err != nil {
		unix.Close(fd)
	}
	return fd, target, err
}

func realPath(path string) string {
	fd, target, err := pin(path, 0)
	if err != nil {
		return ""
	}
	unix.Close(fd)
	return target
}

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// fileType returns the S_IF constant of what is at a path, a link included, or 0 if nothing is.
func fileType(path string) uint32 {
	var stat unix.Stat_t
	_ = unix.Lstat(path, &stat) // which leaves the mode 0
	return stat.Mode & unix.S_IFMT
}
