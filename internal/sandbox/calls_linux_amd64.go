package sandbox

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// olderWriteCalls are those that newer architectures lack.
var olderWriteCalls = map[int32]writeCall{
	unix.SYS_OPEN:     {effect: opens, paths: []pathArgs{{cwd, 0}}, flags: 1},
	unix.SYS_MKDIR:    {effect: makesFolder, paths: []pathArgs{{cwd, 0}}},
	unix.SYS_LINK:     {effect: makes, paths: []pathArgs{{cwd, 1}}},
	unix.SYS_SYMLINK:  {effect: makes, paths: []pathArgs{{cwd, 1}}},
	unix.SYS_UNLINK:   {effect: removes, paths: []pathArgs{{cwd, 0}}},
	unix.SYS_RMDIR:    {effect: removes, paths: []pathArgs{{cwd, 0}}},
	unix.SYS_RENAME:   {effect: renames, paths: []pathArgs{{cwd, 0}, {cwd, 1}}},
	unix.SYS_RENAMEAT: {effect: renames, paths: []pathArgs{{0, 1}, {2, 3}}},
	unix.SYS_CREAT:    {effect: creates, paths: []pathArgs{{cwd, 0}}},
	unix.SYS_CHMOD:    {effect: changesMode, paths: []pathArgs{{cwd, 0}}},
	unix.SYS_CHOWN:    {effect: changesMode, paths: []pathArgs{{cwd, 0}}},
}
