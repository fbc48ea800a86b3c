// Package notes keeps the small files by which chipd's processes find each other.
package notes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/atomicfile"
)

const (
	// maxAge is as long as a pending result is stored.
	maxAge   = 30 * 24 * time.Hour
	maxNotes = 1000
)

// Folder is a folder of notes. Any number of processes may use it at once.
type Folder string

// Write replaces a note as a whole. Notes that are too old or too many are removed, the oldest first.
func (f Folder) Write(name, text string) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	defer f.prune()
	return atomicfile.Write(filepath.Join(string(f), name), []byte(text), 0o600)
}

// Read returns "" if there is no such note.
func (f Folder) Read(name string) string {
	text, _ := os.ReadFile(filepath.Join(string(f), name)) // an unreadable note tells nothing either
	return string(text)
}

// ReadAll returns the notes whose names have the prefix.
func (f Folder) ReadAll(prefix string) (texts []string) {
	entries, _ := os.ReadDir(string(f)) // a missing folder has no notes
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && !strings.HasPrefix(entry.Name(), ".") {
			texts = append(texts, f.Read(entry.Name()))
		}
	}
	return texts
}

func (f Folder) prune() {
	entries, _ := os.ReadDir(string(f)) // the next write tries again
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, file := range files {
		if i >= maxNotes || time.Since(file.ModTime()) > maxAge {
			_ = os.Remove(filepath.Join(string(f), file.Name())) // another process may have been first
		}
	}
}
