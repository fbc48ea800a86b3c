package sandbox

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/chipd/chipd/internal/paths"
)

// The kinds of refusal.
const (
	Write   = "write"
	Read    = "read"
	Network = "network"
	Signal  = "signal"
	Other   = "other"
)

const (
	// maxRefusals is how many of each kind are kept; later ones are dropped.
	maxRefusals = 10
	// maxCompared and maxComparedBytes bound how many files of one settings
	// folder are compared, and how much of each.
	maxCompared      = 200
	maxComparedBytes = 64 << 10
)

// Report is what a command has met in the sandbox. The command chooses its
// strings, so they may hold anything, secrets too. Its JSON is stored with tasks.
type Report struct {
	// Blocked is in order of time, and is empty without the seccomp layer.
	Blocked []Refusal `json:"blocked,omitempty"`
	// Changed lists the hooks and settings that could not be made read-only,
	// and that the command, or anyone else, has changed since it started.
	Changed []string `json:"changed,omitempty"`
	// Needs are those with which to run the command again: the ones that it had, and
	// what would allow the refusals. It is empty if no grant would allow any.
	Needs []string `json:"needs,omitempty"`
}

// Refusal is one thing that the sandbox did not allow.
type Refusal struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`         // a path, an address, a process or an act
	Need   string `json:"need,omitempty"` // the grant that allows it; empty if none does
}

// recorder gathers a report. It is safe for concurrent use.
type recorder struct {
	profile      *Profile
	fingerprints map[string]string // of the settings that no mount protects, at the start

	mu      sync.Mutex
	blocked []Refusal
	needs   []string // at most maxWanted
}

func newRecorder(p *Profile) *recorder {
	r := &recorder{profile: p, fingerprints: map[string]string{}}
	for _, path := range p.guarded {
		if !p.subtracts() || !slices.Contains(p.readOnly, path) {
			r.fingerprints[path] = fingerprint(path)
		}
	}
	return r
}

// Report returns what has happened so far. It reads files, and may be called
// at any time, also after the command has ended.
func (r *recorder) Report() Report {
	var report Report
	for _, path := range slices.Sorted(maps.Keys(r.fingerprints)) {
		if len(report.Changed) < maxRefusals && fingerprint(path) != r.fingerprints[path] {
			report.Changed = append(report.Changed, path)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	report.Blocked, report.Needs = slices.Clone(r.blocked), r.profile.advise(r.needs)
	return report
}

// fingerprint sums up a file or a folder. It goes by content, since a command
// can set times back.
func fingerprint(root string) string {
	if _, err := os.Lstat(root); err != nil {
		return ""
	}
	sum, seen := sha256.New(), 0
	root = paths.Canonical(root)
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error { // what cannot be read counts by its name
		if path == filepath.Join(root, worktreesFolder) && isFolder(path) {
			return fs.SkipDir
		}
		seen++
		if seen > maxCompared {
			return fs.SkipAll
		}
		fmt.Fprintln(sum, path)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			fmt.Fprintln(sum, info.Mode(), info.Size())
		}
		start := readStart(path, maxComparedBytes)
		fmt.Fprint(sum, start)
		return nil
	})
	return string(sum.Sum(nil))
}
