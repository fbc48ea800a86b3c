package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/paths"
)

const (
	fileWrites   landlock.AccessFSSet = ll.AccessFSWriteFile | ll.AccessFSTruncate
	deviceMaking landlock.AccessFSSet = ll.AccessFSMakeChar | ll.AccessFSMakeBlock
	folderWrites                      = fileWrites | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir |
		ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer
)

// devices are writable for every command.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm"}

// applyLandlock limits writes, and keeps signals and tracing within the sandbox.
// It needs ABI 6, from Linux 6.12.
func (o order) applyLandlock() error {
	config := landlock.Config{HandledAccessFS: folderWrites | deviceMaking, Scoped: ll.ScopeSignal | ll.ScopeAbstractUnixSocket}
	if abi, _ := ll.LandlockGetABIVersion(); abi >= 9 {
		config.HandledAccessFS |= ll.AccessFSResolveUnix // for datagrams, which need no connection
	}
	var rules []landlock.Rule
	for _, path := range slices.Concat(o.Writable, devices) {
		access := fileWrites
		if isFolder(path) {
			access = folderWrites
		}
		if exists(path) {
			rules = append(rules, landlock.PathAccess(access, path))
		}
	}
	if !o.Mounts {
		config.HandledAccessFS |= ll.AccessFSReadFile
		readable := slices.Concat(allBut("/", o.Hidden), o.Writable)
		rules = append(rules, landlock.PathAccess(ll.AccessFSReadFile, readable...).IgnoreIfMissing())
	}
	ruleset, flags, err := config.NewRulesetFD(rules...)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)
	return ll.LandlockRestrictSelf(ruleset, flags)
}

// allBut returns the paths that make up a folder without the excluded ones,
// since Landlock can only add. Links are left out, as they might lead to those.
func allBut(folder string, excluded []string) (parts []string) {
	if slices.Contains(excluded, folder) {
		return nil
	}
	if !slices.ContainsFunc(excluded, func(path string) bool { return paths.Inside(path, folder) }) {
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
