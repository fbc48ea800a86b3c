package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/paths"
)

// effect is what a system call does to its paths.
type effect int

const (
	opens   effect = iota // for writing, and creates if its flags say so
	creates               // or opens for writing
	truncates
	changesMode // or owner
	makes       // fails if the path exists
	makesFolder
	removes
	renames
)

// writeCall says where a system call has its arguments.
type writeCall struct {
	effect effect
	paths  []pathArgs
	flags  int
}

// pathArgs are the arguments with a folder's descriptor, or cwd, and a path from there.
type pathArgs struct{ folder, path int }

const cwd = -1

// maxFolders is how many folders a broker remembers before it forgets them all.
const maxFolders = 256

// writeCalls are the calls that the broker looks at to name refused writes.
var writeCalls = func() map[int32]writeCall {
	calls := map[int32]writeCall{
		unix.SYS_OPENAT:    {effect: opens, paths: []pathArgs{{0, 1}}, flags: 2},
		unix.SYS_TRUNCATE:  {effect: truncates, paths: []pathArgs{{cwd, 0}}},
		unix.SYS_FCHMODAT:  {effect: changesMode, paths: []pathArgs{{0, 1}}},
		unix.SYS_FCHMODAT2: {effect: changesMode, paths: []pathArgs{{0, 1}}, flags: 3},
		unix.SYS_FCHOWNAT:  {effect: changesMode, paths: []pathArgs{{0, 1}}, flags: 4},
		unix.SYS_MKDIRAT:   {effect: makesFolder, paths: []pathArgs{{0, 1}}},
		unix.SYS_MKNODAT:   {effect: makes, paths: []pathArgs{{0, 1}}},
		unix.SYS_LINKAT:    {effect: makes, paths: []pathArgs{{2, 3}}},
		unix.SYS_SYMLINKAT: {effect: makes, paths: []pathArgs{{1, 2}}},
		unix.SYS_UNLINKAT:  {effect: removes, paths: []pathArgs{{0, 1}}},
		unix.SYS_RENAMEAT2: {effect: renames, paths: []pathArgs{{0, 1}, {2, 3}}},
	}
	maps.Copy(calls, olderWriteCalls)
	return calls
}()

// ownDescriptors begin the paths that mean something else in each process.
var ownDescriptors = []string{"/dev/std", "/dev/fd/", "/proc/"}

// dispensable are parts of the paths that tools try to write to, and do without.
var dispensable = []string{
	"/go/telemetry/", "/__pycache__/", "/hsperfdata_", "/.global-cache", "/.cargo/.package-cache",
	"/.node_repl_history", "/.python_history", "/.lesshs", "/.wget-hsts/",
}

// watchWrite names the write that the other layers are about to refuse. They
// let a change of mode pass, so that is refused here, which stops a mistake but
// not a program that races the broker.
func (b *broker) watchWrite(c call) {
	w := writeCalls[c.number]
	refused := false
	var lent []string
	for _, args := range w.paths {
		path, ok := b.readPath(c, args)
		if !ok || b.plainlyAllowed(w, path) {
			continue
		}
		target, need := w.locate(c, path)
		if target == "" || b.mayWrite(target, need) {
			continue
		}
		if slices.Contains(b.profile.lent, target) {
			lent = append(lent, target)
			continue
		}
		refused = true
		if w.wouldSucceed(c, target) && !slices.ContainsFunc(dispensable, func(part string) bool { return strings.Contains(target+"/", part) }) {
			b.add(b.refusedWrite(target, need))
		}
	}
	switch {
	case len(lent) == len(w.paths):
		b.writeLent(c, w, lent)
	case refused && w.effect == changesMode:
		b.finish(c, unix.EACCES)
	default:
		b.proceed(c)
	}
}

// writeLent makes a call whose paths are all lent, since Landlock could allow
// only their whole folder. It makes no link, so those paths lead nowhere else.
func (b *broker) writeLent(c call, w writeCall, paths []string) {
	switch w.effect {
	case opens:
		flags := int(c.args[w.flags])
		kept := flags & (unix.O_ACCMODE | unix.O_CREAT | unix.O_EXCL | unix.O_TRUNC)
		fd, err := unix.Open(paths[0], kept|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o666)
		if err != nil {
			b.finish(c, err)
			return
		}
		defer unix.Close(fd)
		b.finishWith(c, fd, flags&unix.O_CLOEXEC)
	case removes:
		b.finish(c, unix.Unlink(paths[0]))
	case renames:
		b.finish(c, unix.Rename(paths[0], paths[1]))
	default:
		b.proceed(c)
	}
}

func (b *broker) readPath(c call, args pathArgs) (path string, ok bool) {
	folder := int32(unix.AT_FDCWD)
	if args.folder != cwd {
		folder = int32(c.args[args.folder])
	}
	path, err := c.absolute(folder, c.read(c.args[args.path], b.pathBuffer[:]))
	return path, err == nil && !slices.ContainsFunc(ownDescriptors, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

// plainlyAllowed saves following links for the writes of an install, which come
// by the thousand. At worst, a refusal through a link made since goes unnamed.
func (b *broker) plainlyAllowed(w writeCall, path string) bool {
	folder, name := filepath.Split(path)
	if w.effect == changesMode || name == "" || name == ".." {
		return false
	}
	target, known := b.folders[folder]
	if !known {
		target = realPath(folder)
		if target == "" {
			return false
		}
		if len(b.folders) >= maxFolders {
			clear(b.folders)
		}
		b.folders[folder] = target
	}
	return b.mayWrite(target+"/"+name, target) && (w.effect > changesMode || !isLink(path))
}

func isLink(path string) bool {
	_, err := unix.Readlink(path, make([]byte, 1))
	return err == nil
}

// locate returns the call's target without links, and the path that must be
// writable for it. Both are empty if the target's folder does not exist.
func (w writeCall) locate(c call, path string) (target, need string) {
	followsLink := w.effect < changesMode || w.effect == changesMode && (w.flags == 0 || c.args[w.flags]&unix.AT_SYMLINK_NOFOLLOW == 0)
	if followsLink {
		if target := realPath(path); target != "" {
			return target, target
		}
	}
	folder, name := filepath.Split(strings.TrimRight(path, "/"))
	folder = realPath(folder)
	if folder == "" {
		return "", ""
	}
	target = filepath.Join(folder, name)
	switch w.effect {
	case makesFolder:
		return target, target + "/"
	case changesMode:
		return target, target
	}
	return target, folder
}

// wouldSucceed reports whether the call has no other reason to fail, as far as existence goes.
func (w writeCall) wouldSucceed(c call, target string) bool {
	_, err := os.Lstat(target)
	switch w.effect {
	case opens:
		return err == nil || c.args[w.flags]&unix.O_CREAT != 0
	case makes, makesFolder:
		return err != nil
	case creates, renames:
		return true
	case removes:
		return err == nil && !hasEntries(target)
	}
	return err == nil
}

func hasEntries(path string) bool {
	folder, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(1) // an empty folder is an error
	return len(names) > 0
}

func realPath(path string) string {
	fd, target, err := pin(path)
	if err != nil {
		return ""
	}
	unix.Close(fd)
	return target
}

func (b *broker) mayWrite(target, need string) bool {
	writable := paths.InsideAny(need, b.profile.writable) || paths.InsideAny(need, devices)
	return writable && !paths.InsideAny(target, b.protected) && !paths.InsideAny(target, b.profile.hidden)
}

// refusedWrite words the narrowest grant for a target, which needs the other path to be writable.
func (b *broker) refusedWrite(target, need string) Refusal {
	if paths.InsideAny(target, b.profile.private) {
		return Refusal{Kind: Write, Target: target}
	}
	for _, settings := range b.protected {
		if paths.Inside(target, settings) {
			need = settings // only that lifts the protection
		}
	}
	return Refusal{Kind: Write, Target: target, Need: Write + ":" + need}
}
