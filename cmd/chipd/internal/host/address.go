// Package host lets all clients of one user and state folder share one server
// process: it finds or starts that host, and is it.
package host

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/filelock"
	"github.com/chipd/chipd/internal/paths"
)

const lockSuffix = ".lock"

// Host names a host, which need not be running.
type Host struct {
	StateDir string // absolute
	Version  string // of this program
	// Key tells the hosts of one state folder apart; see keys. It is "" for whichever may serve this process.
	Key string
}

// keys lists those of the hosts that may serve this process, the best first.
//
// Commands run in the host, with its rights and its view of the system. So a process
// in a container or a sandbox shares only with those that are confined alike. A host
// that a task starts ends with that task, so it is no use outside that task either;
// the last key is the one that a host started from here would have.
func (h Host) keys() []string {
	confinement := digest(paths.Canonical(h.StateDir) + "\x00" + system.Confinement())
	keys := []string{confinement}
	for _, task := range slices.Backward(system.EnclosingTasks()) {
		keys = append(keys, confinement+"-"+digest(task)[:7])
	}
	return keys
}

// digest is short because a socket's path has about 100 bytes at most.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}

func (h Host) withKey(key string) Host {
	h.Key = key
	return h
}

// folder holds the files of a state folder's hosts. No sandboxed command can enter it.
func (h Host) folder() string { return filepath.Join(h.StateDir, "hosts") }

// LogPath is where the host says what went wrong.
func (h Host) LogPath() string { return filepath.Join(h.folder(), "host.log") }

// lockPath is locked while the host lives, and holds its process id.
func (h Host) lockPath() string { return filepath.Join(h.folder(), h.Key+lockSuffix) }

func (h Host) lives() bool { return filelock.Held(h.lockPath()) }

// all returns the hosts that have a file in the state folder, living or not.
func (h Host) all() (hosts []Host) {
	entries, _ := os.ReadDir(h.folder()) // without the folder there are none
	for _, entry := range entries {
		if key, isLock := strings.CutSuffix(entry.Name(), lockSuffix); isLock {
			hosts = append(hosts, h.withKey(key))
		}
	}
	return hosts
}

// Apart explains that a host runs which is confined otherwise than this process; it is "" if there is none.
func (h Host) Apart() string {
	confinement := h.keys()[0]
	if !slices.ContainsFunc(h.all(), func(other Host) bool { return !strings.HasPrefix(other.Key, confinement) && other.lives() }) {
		return ""
	}
	return "a host of " + h.StateDir + " runs in another container, namespace or sandbox than this process. " +
		"Commands would run with that host's rights, so it is not joined, and its tasks do not show here"
}
