package sandbox

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// olderFileCalls are those that newer architectures lack.
var olderFileCalls = map[int32]fileCall{
	unix.SYS_OPEN:      {effect: opens, paths: fromCwd, flags: 1},
	unix.SYS_CREAT:     {effect: opens, paths: fromCwd, constant: unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC},
	unix.SYS_CHMOD:     {effect: changesMode, paths: fromCwd},
	unix.SYS_CHOWN:     {effect: changesOwner, paths: fromCwd},
	unix.SYS_LCHOWN:    {effect: changesOwner, paths: fromCwd, constant: unix.AT_SYMLINK_NOFOLLOW},
	unix.SYS_UTIME:     {effect: changesAttributes, paths: fromCwd},
	unix.SYS_UTIMES:    {effect: changesAttributes, paths: fromCwd},
	unix.SYS_FUTIMESAT: {effect: changesAttributes, paths: fromFolder},
	unix.SYS_MKDIR:     {effect: makesFolder, paths: fromCwd},
	unix.SYS_MKNOD:     {effect: makesSpecial, paths: fromCwd},
	unix.SYS_SYMLINK:   {effect: makesSpecial, paths: []pathArgs{{cwd, 1}}},
	unix.SYS_LINK:      {effect: links, paths: []pathArgs{{cwd, 0}, {cwd, 1}}},
	unix.SYS_UNLINK:    {effect: removes, paths: fromCwd},
	unix.SYS_RMDIR:     {effect: removes, paths: fromCwd, constant: unix.AT_REMOVEDIR},
	unix.SYS_RENAME:    {effect: renames, paths: []pathArgs{{cwd, 0}, {cwd, 1}}},
	unix.SYS_RENAMEAT:  {effect: renames, paths: []pathArgs{{0, 1}, {2, 3}}},
}
