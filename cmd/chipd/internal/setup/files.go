package setup

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/internal/atomicfile"
	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/rpc"
)

// files are those that one setup has edited, or is about to.
type files struct {
	recordPath string
	spentPath  string // of the record from before the project was renamed, if that is in use
	leavings   []string
	list       []*file
}

func (s Setup) openFiles() (*files, error) {
	records, spent, err := s.records()
	if err != nil {
		return nil, err
	}
	all := &files{recordPath: s.recordPath(), spentPath: spent, leavings: s.Agent.leavings}
	for _, record := range records {
		if err := all.open(record); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (all *files) open(record fileRecord) error {
	f, err := openFile(record)
	if err == nil {
		all.list = append(all.list, f)
	}
	return err
}

// apply leaves the wanted edits in the files, and no other edit of setup's.
func (all *files) apply(wanted []fileEdits) error {
	edits := map[string][]settings.Edit{}
	for _, want := range wanted {
		edits[want.path] = append(edits[want.path], want.edits...)
		if len(want.edits) == 0 || slices.ContainsFunc(all.list, func(f *file) bool { return f.Path == want.path }) {
			continue
		}
		if err := all.open(fileRecord{Path: want.path, Entry: want.entry, Own: want.edits[0].IsWhole()}); err != nil {
			return err
		}
	}
	for _, f := range all.list {
		if err := f.apply(edits[f.Path]); err != nil {
			return err
		}
		if _, _, err := f.target(); err != nil && f.changed() {
			return err
		}
	}
	return nil
}

func (all *files) undo() error {
	if err := all.apply(nil); err != nil {
		return err
	}
	for _, f := range all.list {
		if err := f.dropEntry(); err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	return nil
}

func (all *files) changes() (changes []Change) {
	for _, f := range all.list {
		if f.changed() {
			_, exists := f.content()
			change := f.change
			change.Created, change.Deleted = !f.exists, !exists
			changes = append(changes, change)
		}
	}
	return changes
}

// write stores the record before it edits and removes it after it has undone,
// so that undo works wherever it fails.
func (all *files) write() error {
	var records []fileRecord
	for _, f := range all.list {
		if len(f.Edits) > 0 {
			records = append(records, all.withFolders(f.record()))
		}
	}
	if len(records) > 0 {
		if err := all.store(records); err != nil {
			return err
		}
	}
	for _, f := range all.list {
		if !f.changed() {
			continue
		}
		if err := f.write(); err != nil {
			return fmt.Errorf("%s cannot be written, and --undo takes back what was done so far: %w", f.Path, err)
		}
	}
	for _, f := range slices.Backward(all.list) {
		for _, folder := range f.Folders {
			removeIfOnly(folder, all.leavings)
		}
	}
	defer removeIfOnly(filepath.Dir(all.recordPath), nil)
	if err := os.RemoveAll(all.spentPath); err != nil || len(records) > 0 {
		return err
	}
	return os.RemoveAll(all.recordPath)
}

// withFolders adds the folders above a file that were made for one which setup now takes back.
func (all *files) withFolders(record fileRecord) fileRecord {
	for _, f := range all.list {
		for _, folder := range f.Folders {
			if len(f.Edits) == 0 && paths.Inside(record.Path, folder) && !slices.Contains(record.Folders, folder) {
				record.Folders = append(record.Folders, folder)
			}
		}
	}
	return record
}

func (all *files) store(records []fileRecord) error {
	if err := os.MkdirAll(filepath.Dir(all.recordPath), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(all.recordPath, rpc.Marshal(records), 0o600)
}

// removeIfOnly removes a folder that holds nothing but what has these names.
func removeIfOnly(folder string, names []string) {
	entries, err := os.ReadDir(folder)
	inUse := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !slices.Contains(names, entry.Name()) })
	if info, _ := os.Lstat(folder); err != nil || inUse || info == nil || !info.IsDir() {
		return
	}
	for _, entry := range entries {
		os.RemoveAll(filepath.Join(folder, entry.Name()))
	}
	os.Remove(folder)
}
