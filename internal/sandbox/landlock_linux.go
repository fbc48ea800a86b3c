package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The versions of Landlock's ABI that brought something which the sandbox uses.
const (
	abiRefer    = 2 // Linux 5.19: links and renames across folders, which before were always refused
	abiTruncate = 3 // 6.2
	abiScopes   = 6 // 6.12: signals
	abiSockets  = 9 // datagrams to Unix sockets
)

// landlockABI is that of this kernel, or 0. Tests lower it.
var landlockABI = func() int {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return abi
}

const (
	deviceMaking = ll.AccessFSMakeChar | ll.AccessFSMakeBlock
	entryWrites  = ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir |
		ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym
	fileRights = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate
)

const terminalsFolder = "/dev/pts"

// devices are writable for every command.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts/ptmx"}

// applyLandlock limits reads and writes, and keeps tracing within the room, as far as the ABI goes.
func (l layout) applyLandlock() error {
	writes := uint64(ll.AccessFSWriteFile | entryWrites)
	if l.Landlock >= abiRefer {
		writes |= ll.AccessFSRefer
	}
	if l.Landlock >= abiTruncate {
		writes |= ll.AccessFSTruncate
	}
	handled := ll.RulesetAttr{HandledAccessFS: writes | deviceMaking | ll.AccessFSReadFile}
	if l.Landlock >= abiScopes {
		handled.Scoped = ll.ScopeSignal | ll.ScopeAbstractUnixSocket
	}
	if l.Landlock >= abiSockets {
		handled.HandledAccessFS |= ll.AccessFSResolveUnix
	}
	ruleset, err := ll.LandlockCreateRuleset(&handled, 0)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)
	writable := slices.Clone(devices)
	if !l.Broker { // which opens a command's own terminals for it
		writable = append(writable, terminalsFolder)
	}
	for _, a := range l.Areas {
		if a.Writable {
			writable = append(writable, a.Path)
		}
	}
	for rights, all := range map[uint64][]string{writes | ll.AccessFSReadFile: writable, ll.AccessFSReadFile: append(l.Readable, self)} {
		for _, path := range all {
			if err := allowBeneath(ruleset, path, rights); err != nil {
				return &fs.PathError{Op: "allow", Path: path, Err: err}
			}
		}
	}
	return ll.LandlockRestrictSelf(ruleset, 0)
}

// allowBeneath allows nothing for a path that cannot be reached.
func allowBeneath(ruleset int, path string, rights uint64) error {
	fd, err := openArea(path)
	if err != nil {
		return nil //nolint:nilerr // as the comment says
	}
	defer unix.Close(fd)
	if !isFolder(descriptorPath(fd)) {
		rights &= fileRights
	}
	return ll.LandlockAddPathBeneathRule(ruleset, &ll.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
}

// allBut returns the paths that make up a folder without the excluded ones,
// since Landlock can only add. Links are left out, as they might lead to those.
func allBut(folder string, excluded []string) (parts []string) {
	if slices.Contains(excluded, folder) {
		return nil
	}
	if !holdsAny(folder, excluded) {
		return []string{folder}
	}
	entries, _ := os.ReadDir(folder) // what cannot be listed stays unreadable
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			parts = append(parts, allBut(filepath.Join(folder, entry.Name()), excluded)...)
		}
	}
	return parts
}
