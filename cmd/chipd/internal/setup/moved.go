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

// inherit returns no records if none has made the project's entry for chipd.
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
	server := s.Agent.edits(s)[0]
	records, _ := readRecords(recordPath) // a damaged one fits nothing
	i := slices.IndexFunc(records, func(r fileRecord) bool { return r.Entry == server.entry })
	if i < 0 {
		return heir
	}
	old, inProject := strings.CutSuffix(records[i].Path, strings.TrimPrefix(server.path, s.Project))
	document := peek(server.path)
	madeIt := func(e settings.Edit) bool { return e.Path == server.entry+".args" && document.Has(e) }
	if !inProject || !slices.ContainsFunc(records[i].Edits, madeIt) {
		return heir
	}
	heir.records, heir.fit = records, 1
	if isMissing(records[i].Path) {
		heir.spent, heir.fit = recordPath, 2
	}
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
