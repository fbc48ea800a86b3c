package sandbox

import (
	"maps"

	"golang.org/x/sys/unix"
)

// effect is what a system call does to its paths.
type effect int

// Up to changesAttributes they act on a file, and from makesFolder on an entry of a folder.
const (
	opens effect = iota // as its flags say
	truncates
	changesMode
	changesOwner
	changesAttributes // its times or extended attributes, which include access lists
	makesFolder
	makesSpecial // a symbolic link, a pipe or the like
	links
	removes
	renames
)

// fileCall says where a system call has its arguments. The argument after
// the last path is the mode, length or owner, where there is one.
type fileCall struct {
	effect   effect
	paths    []pathArgs
	flags    int    // the argument that has them; 0 if none does
	constant uint64 // its flags otherwise
}

// pathArgs are the arguments with a folder's descriptor, or cwd, and a path from there, or byDescriptor.
type pathArgs struct{ folder, path int }

const (
	cwd          = -1
	byDescriptor = -1

	writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
)

var (
	fromCwd    = []pathArgs{{cwd, 0}}
	fromFolder = []pathArgs{{0, 1}}
	ofOpenFile = []pathArgs{{0, byDescriptor}}
)

// fileCalls are the calls on files that the broker looks at.
var fileCalls = func() map[int32]fileCall {
	calls := map[int32]fileCall{
		unix.SYS_OPENAT:        {effect: opens, paths: fromFolder, flags: 2},
		unix.SYS_TRUNCATE:      {effect: truncates, paths: fromCwd},
		unix.SYS_FCHMODAT:      {effect: changesMode, paths: fromFolder},
		unix.SYS_FCHMODAT2:     {effect: changesMode, paths: fromFolder, flags: 3},
		unix.SYS_FCHMOD:        {effect: changesAttributes, paths: ofOpenFile},
		unix.SYS_FCHOWNAT:      {effect: changesOwner, paths: fromFolder, flags: 4},
		unix.SYS_FCHOWN:        {effect: changesOwner, paths: ofOpenFile},
		unix.SYS_UTIMENSAT:     {effect: changesAttributes, paths: fromFolder, flags: 3},
		unix.SYS_SETXATTR:      {effect: changesAttributes, paths: fromCwd},
		unix.SYS_LSETXATTR:     {effect: changesAttributes, paths: fromCwd, constant: unix.AT_SYMLINK_NOFOLLOW},
		unix.SYS_FSETXATTR:     {effect: changesAttributes, paths: ofOpenFile},
		unix.SYS_SETXATTRAT:    {effect: changesAttributes, paths: fromFolder, flags: 2},
		unix.SYS_REMOVEXATTR:   {effect: changesAttributes, paths: fromCwd},
		unix.SYS_LREMOVEXATTR:  {effect: changesAttributes, paths: fromCwd, constant: unix.AT_SYMLINK_NOFOLLOW},
		unix.SYS_FREMOVEXATTR:  {effect: changesAttributes, paths: ofOpenFile},
		unix.SYS_REMOVEXATTRAT: {effect: changesAttributes, paths: fromFolder, flags: 2},
		unix.SYS_MKDIRAT:       {effect: makesFolder, paths: fromFolder},
		unix.SYS_MKNODAT:       {effect: makesSpecial, paths: fromFolder},
		unix.SYS_SYMLINKAT:     {effect: makesSpecial, paths: []pathArgs{{1, 2}}},
		unix.SYS_LINKAT:        {effect: links, paths: []pathArgs{{0, 1}, {2, 3}}, flags: 4},
		unix.SYS_UNLINKAT:      {effect: removes, paths: fromFolder, flags: 2},
		unix.SYS_RENAMEAT2:     {effect: renames, paths: []pathArgs{{0, 1}, {2, 3}}, flags: 4},
	}
	maps.Copy(calls, olderFileCalls)
	return calls
}()

func (f fileCall) flagsOf(c call) int {
	if f.flags == 0 {
		return int(f.constant)
	}
	return int(int32(c.args[f.flags]))
}

// reads reports whether the call opens a file and can change nothing.
func (f fileCall) reads(c call) bool { return f.effect == opens && f.flagsOf(c)&writeFlags == 0 }

// value returns the index of the argument after the last path.
func (f fileCall) value() int {
	last := f.paths[len(f.paths)-1]
	return max(last.folder, last.path, f.opensWith()) + 1
}

// opensWith returns the index of the flags of a call that opens, which come before its mode.
func (f fileCall) opensWith() int {
	if f.effect == opens {
		return f.flags
	}
	return 0
}

// follows reports whether the call acts on what a link at one of its paths leads to.
func (f fileCall) follows(c call, path int) bool {
	flags := f.flagsOf(c)
	switch f.effect {
	case opens:
		return flags&unix.O_NOFOLLOW == 0 && flags&(unix.O_CREAT|unix.O_EXCL) != unix.O_CREAT|unix.O_EXCL
	case links:
		return path == 0 && flags&unix.AT_SYMLINK_FOLLOW != 0
	default:
		return f.effect < makesFolder && flags&unix.AT_SYMLINK_NOFOLLOW == 0
	}
}
