package setup

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/paths"
)

// fileRecord is what setup has done to a file. It has no copy of the file, which may hold secrets.
type fileRecord struct {
	Path    string           `json:"path"`
	Existed bool             `json:"existed"`
	HadText bool             `json:"hadText"`
	Folders []string         `json:"folders,omitzero"` // that were made for it, the innermost first
	Entry   string           `json:"entry,omitzero"`   // as in fileEdits
	Own     bool             `json:"own,omitzero"`     // all of it is chipd's
	Edits   []settings.Edit  `json:"edits"`
	Earlier settings.Earlier `json:"earlier"`

	// Until others edit the file too, these give back its very bytes.
	Written string            `json:"written,omitzero"` // the digest of what setup wrote
	Splices []settings.Splice `json:"splices,omitzero"`
}

// storedRecord also has the fields of version 0.1.0, which kept a copy.
type storedRecord struct {
	fileRecord
	Before []byte `json:"before"`
	After  string `json:"after"`
}

// migrate makes a record of version 0.1.0 anew, by repeating its edits on the copy.
func (r *storedRecord) migrate() error {
	document, err := parse(r.Path, r.Before)
	if err != nil {
		return err
	}
	r.HadText, r.Earlier = len(r.Before) > 0, settings.Earlier{}
	for _, edit := range r.Edits {
		r.Earlier.Note(document, edit)
	}
	for _, edit := range r.Edits {
		_ = document.Apply(edit) // then the digests differ
	}
	if digest(document.Bytes()) == r.After {
		r.Written, r.Splices = r.After, document.Splices()
	}
	return nil
}

func digest(data []byte) string { return fmt.Sprintf("%.12x", sha256.Sum256(data)) }

func (s Setup) recordPath() string {
	scope := paths.Canonical(s.Project)
	if s.User {
		scope = s.Agent.edits(s)[0].path
	}
	return filepath.Join(s.StateDir, "setups", s.Agent.Name+"-"+digest([]byte(scope))+".json")
}

// records also returns the file of a record that they replace, if there is one.
func (s Setup) records() (records []fileRecord, spent string, err error) {
	if isMissing(s.recordPath()) {
		heir := s.inherit()
		return heir.records, heir.spent, nil
	}
	records, err = readRecords(s.recordPath())
	return records, "", err
}

func readRecords(path string) ([]fileRecord, error) {
	data, exists, err := readFile(path)
	if err != nil || !exists {
		return nil, err
	}
	records, err := decodeRecords(data)
	if err != nil {
		return nil, fmt.Errorf("the record of an earlier setup is damaged; remove %s: %w", path, err)
	}
	return records, nil
}

func decodeRecords(data []byte) (records []fileRecord, err error) {
	var stored []storedRecord
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // or a 500 would come back as 500.0
	if err := decoder.Decode(&stored); err != nil {
		return nil, err
	}
	for _, record := range stored {
		if record.Earlier == nil {
			if err := record.migrate(); err != nil {
				return nil, err
			}
		}
		records = append(records, record.fileRecord)
	}
	return records, nil
}

// made reports whether setup, in either scope, has made the edit.
func (s Setup) made(path string, edit settings.Edit) bool {
	user, _, _ := s.inScope(true).records() // then it counts as the user's own
	project, _, _ := s.inScope(false).records()
	return slices.ContainsFunc(append(user, project...), func(r fileRecord) bool {
		return system.SameFile(r.Path, path) && slices.ContainsFunc(r.Edits, edit.Equal)
	})
}
