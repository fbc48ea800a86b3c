package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/internal/atomicfile"
)

// maxFileBytes allows for Claude Code's own file, which holds its history too.
const maxFileBytes = 64 << 20

// file is a settings file with changes that are not written yet.
type file struct {
	fileRecord
	exists   bool
	stored   []byte
	document *settings.Document
	change   Change
}

// readFile takes a missing file for an empty one.
func readFile(path string) (data []byte, exists bool, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case err != nil:
		return nil, false, err
	case !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		return nil, false, fmt.Errorf("%s is not a file of at most %d bytes", path, maxFileBytes)
	}
	data, err = os.ReadFile(path)
	return data, true, err
}

// openFile starts a new record if this one has no edits.
func openFile(record fileRecord) (f *file, err error) {
	f = &file{fileRecord: record, change: Change{Path: record.Path}}
	f.stored, f.exists, err = readFile(f.Path)
	if err != nil {
		return nil, err
	}
	if len(f.Edits) == 0 {
		f.Existed, f.HadText, f.Written, f.Earlier = f.exists, len(f.stored) > 0, digest(f.stored), settings.Earlier{}
	}
	if f.Written != digest(f.stored) {
		f.Written, f.Splices = "", nil
	}
	if f.Own {
		f.document = settings.ParseWhole(f.stored)
		return f, nil
	}
	f.document, err = parse(f.Path, f.stored)
	return f, err
}

// apply makes the edits, and takes back the earlier ones that are not among them.
func (f *file) apply(edits []settings.Edit) error {
	var kept []settings.Edit
	for _, earlier := range slices.Backward(f.Edits) {
		if slices.ContainsFunc(edits, earlier.Equal) {
			kept = slices.Insert(kept, 0, earlier)
			continue
		}
		if f.document.Has(earlier) {
			f.change.TakenBack = slices.Insert(f.change.TakenBack, 0, earlier)
		}
		if err := f.document.Revert(earlier, f.Earlier); err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	f.Edits = kept
	for _, edit := range edits {
		f.Earlier.Note(f.document, edit)
		if f.document.Has(edit) {
			continue
		}
		if err := f.document.Apply(edit); err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
		f.change.Made = append(f.change.Made, edit)
		if !slices.ContainsFunc(f.Edits, edit.Equal) {
			f.Edits = append(f.Edits, edit)
		}
	}
	return nil
}

// dropEntry removes what others have added to an entry that setup made, since an agent refuses one without a command.
func (f *file) dropEntry() error {
	if f.Entry == "" || !f.Earlier.Lacked(f.Entry) {
		return nil
	}
	return f.document.Remove(f.Entry, f.Earlier)
}

// content returns what the file should hold now, and whether it should exist.
func (f *file) content() (data []byte, exists bool) {
	if len(f.Edits) > 0 {
		return f.document.Bytes(), true
	}
	if before, fits := settings.Unsplice(f.stored, f.Splices); fits && f.Written != "" {
		return before, f.Existed
	}
	return f.document.Bytes(), f.exists && !f.emptied() && (f.Existed || !f.document.Blank())
}

// emptied reports whether all that the file had before has been removed by others, as by another agent's undo.
func (f *file) emptied() bool { return f.HadText && len(f.document.Bytes()) == 0 }

func (f *file) changed() bool {
	data, exists := f.content()
	return exists != f.exists || !bytes.Equal(data, f.stored)
}

// record returns the file's record as it holds after write.
func (f *file) record() fileRecord {
	record := f.fileRecord
	if data, _ := f.content(); record.Written != "" {
		record.Written, record.Splices = digest(data), slices.Concat(f.Splices, f.document.Splices())
	}
	for folder := filepath.Dir(f.Path); isMissing(folder); folder = filepath.Dir(folder) {
		record.Folders = append(record.Folders, folder)
	}
	return record
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// target follows links, so that a file stays where a dotfile manager keeps it.
func (f *file) target() (path string, mode fs.FileMode, err error) {
	if isMissing(f.Path) {
		return f.Path, 0o600, nil
	}
	path, err = filepath.EvalSymlinks(f.Path)
	if err != nil {
		return "", 0, fmt.Errorf("%s is a broken link: %w", f.Path, err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return "", 0, fmt.Errorf("%s is read-only", path)
	}
	return path, info.Mode().Perm(), nil
}

func (f *file) write() error {
	data, exists := f.content()
	if !exists {
		if f.emptied() {
			f.Folders = append(f.Folders, filepath.Dir(f.Path))
		}
		return os.Remove(f.Path)
	}
	path, mode, err := f.target()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if f.Own && bytes.HasPrefix(data, []byte("#!")) {
		mode |= 0o100
	}
	return atomicfile.Write(path, data, mode)
}
