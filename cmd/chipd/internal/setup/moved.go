package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/paths"
)

// A record is filed under its project's path. A project that was renamed or
// copied has the settings without the record, and so takes over the one that fits.

// inheritance is another path's record, rewritten for this project.
type inheritance struct {
	records []fileRecord
	spent   string // the record's file, if its project is gone
	fit     int    // the greater, the surer that the settings came from there
}

// inherit returns no records if none has made the project's settings.
func (s Setup) inherit() (best inheritance) {
	if s.User || system.SameFile(s.Project, s.Home) {
		return best
	}
	for _, path := range filesIn(filepath.Dir(s.recordPath()), ".json") {
		if !strings.HasPrefix(filepath.Base(path), s.Agent.Name+"-") || path == s.inScope(true).recordPath() {
			continue
		}
		if other := s.inheritFrom(path); other.fit > best.fit {
			best = other
		}
	}
	return best
}

func (s Setup) inheritFrom(recordPath string) (heir inheritance) {
	records, _ := readRecords(recordPath) // a damaged one fits nothing
	old, witness := s.formerPlace(records)
	if old == "" {
		return heir
	}
	heir.fit = 1
	if isMissing(witness) {
		heir.spent, heir.fit = recordPath, 2
	} else { // the original still needs what was made for it elsewhere
		records = slices.DeleteFunc(records, func(r fileRecord) bool { return !paths.Inside(r.Path, old) })
	}
	heir.records = records
	relocate := func(path string) string {
		if !paths.Inside(path, old) {
			return path
		}
		return filepath.Join(s.Project, strings.TrimPrefix(path, old))
	}
	for i := range records {
		record := &records[i]
		record.Path = relocate(record.Path)
		for j, folder := range record.Folders {
			record.Folders[j] = relocate(folder)
		}
		if data, _, _ := readFile(record.Path); digest(data) == record.Written {
			heir.fit += 2
		}
	}
	return heir
}

// formerPlace returns the project in which the records have made the first of this one's files, and the file there.
func (s Setup) formerPlace(records []fileRecord) (project, file string) {
	wanted := s.Agent.edits(s)
	first := slices.IndexFunc(wanted, func(f fileEdits) bool { return paths.Inside(f.path, s.Project) })
	if first < 0 {
		return "", ""
	}
	document := peek(wanted[first].path)
	madeIt := func(e settings.Edit) bool {
		return (strings.HasSuffix(e.Path, ".args") || strings.HasPrefix(e.Path, "hooks.")) && document.Has(e)
	}
	for _, r := range records {
		if old, same := strings.CutSuffix(r.Path, strings.TrimPrefix(wanted[first].path, s.Project)); same && slices.ContainsFunc(r.Edits, madeIt) {
			return old, r.Path
		}
	}
	return "", ""
}
