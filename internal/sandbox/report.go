package sandbox

import (
	"crypto/sha256"
	"fmt"
	"io"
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
	Network = "network"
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
}

// Refusal is one thing that the sandbox did not allow.
type Refusal struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`         // a path or an address
	Need   string `json:"need,omitempty"` // the narrowest grant that allows it; empty if none does
}

// recorder gathers a report. It is safe for concurrent use.
type recorder struct {
	fingerprints map[string]string // of the unprotected settings, at the start

	mu      sync.Mutex
	blocked []Refusal
}

func newRecorder(p *Profile) *recorder {
	r := &recorder{fingerprints: map[string]string{}}
	for _, path := range p.readOnly {
		if !p.protects(path) || paths.Canonical(path) != path { // a link can be replaced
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
	report.Blocked = slices.Clone(r.blocked)
	return report
}

// fingerprint sums up a file or a folder. It goes by content, since a command
// can set times back.
func fingerprint(root string) string {
	if _, err := os.Lstat(root); err != nil {
		return ""
	}
	sum, seen := sha256.New(), 0
	_ = filepath.WalkDir(paths.Canonical(root), func(path string, _ fs.DirEntry, _ error) error { // what cannot be read counts by its name
		seen++
		if seen > maxCompared {
			return fs.SkipAll
		}
		fmt.Fprintln(sum, path)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			fmt.Fprintln(sum, info.Mode(), info.Size())
		}
		if file, err := openRegular(path); err == nil {
			_, _ = io.CopyN(sum, file, maxComparedBytes)
			file.Close()
		}
		return nil
	})
	return string(sum.Sum(nil))
}
