package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/chipd/chipd/internal/atomicfile"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/internal/verbatim"
)

const (
	formatVersion = 1
	recordName    = "task.json"
	damagedName   = "task.json.damaged"
	flushedName   = "task.json.old" // the last record that is surely on disk, until the next one is
)

var (
	errNewer   = errors.New("written by a newer version")
	errDamaged = errors.New("damaged")
)

// Record is what is stored of a task, beside its log. It holds no environment.
type Record struct {
	Version int    `json:"version"` // set by Save
	Owner   string `json:"owner"`   // likewise

	ID           string    `json:"id"`
	ChatID       string    `json:"chatId"`
	ChatTitle    string    `json:"chatTitle,omitzero"`
	Command      string    `json:"command"`
	Dir          string    `json:"dir"`
	Intent       string    `json:"intent,omitzero"`
	Delivery     string    `json:"delivery"`
	Backgrounded bool      `json:"backgrounded,omitzero"`
	PID          int       `json:"pid"`
	StartedAt    time.Time `json:"startedAt"`
	URL          string    `json:"url,omitzero"`
	Cause        string    `json:"cause,omitzero"` // why it is being stopped, until it has an outcome
	Outcome      *Outcome  `json:"outcome,omitzero"`
	Chip         string    `json:"chip,omitzero"`
	Delivered    bool      `json:"delivered,omitzero"`
	Woken        bool      `json:"woken,omitzero"`
	ModelCursor  string    `json:"modelCursor,omitzero"`

	Problems       []Problem `json:"problems,omitempty"`
	ProblemsClosed bool      `json:"problemsClosed,omitzero"` // an editor is to show none of them
}

// Problem is an error or a warning that a stored task's output places in a file.
type Problem struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Column   int    `json:"column,omitzero"`
	Severity string `json:"severity"`
	Message  string `json:"message"`

	FileVersion string `json:"fileVersion,omitzero"`
}

// Outcome is how a stored task ended.
type Outcome struct {
	Reason     string    `json:"reason"`
	ByModel    bool      `json:"byModel,omitzero"`
	Why        string    `json:"why,omitzero"`
	ExitCode   *int      `json:"exitCode,omitzero"`
	Signal     string    `json:"signal,omitzero"`
	EndedAt    time.Time `json:"endedAt"`
	LeftoverID string    `json:"leftoverId,omitzero"`
	Survivors  []int     `json:"survivors,omitempty"`
	LastLines  []string  `json:"lastLines,omitempty"`
	ChatDir    *string   `json:"chatDir,omitzero"` // where the chat's next command starts; empty for its first directory
	Lines      int       `json:"lines,omitzero"`   // of the log, so that lost ones show as a gap

	ChatOldDir    string   `json:"chatOldDir,omitzero"`     // where "cd -" goes from ChatDir
	ChatVariables []string `json:"chatVariables,omitempty"` // the names of those that the chat carried

	Sandbox     sandbox.Report       `json:"sandbox,omitzero"`
	Differences verbatim.Differences `json:"differences,omitzero"`
}

// Save replaces the folder's record in one step, as this server's. That outlives
// a crash at once, and a power cut after the next Flush. Calls for one folder
// must not overlap.
func (s *Store) Save(folder string, r Record) error {
	r.Version, r.Owner = formatVersion, s.owner
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := s.stayRegistered(); err != nil {
		return err
	}
	path := filepath.Join(folder, recordName)
	err = os.WriteFile(path+".new", data, 0o600)
	if errors.Is(err, fs.ErrNotExist) && makeFolder(folder) == nil {
		err = os.WriteFile(path+".new", data, 0o600)
	}
	if err != nil {
		return err
	}
	return s.unflushed.change(folder, r.Outcome != nil, func() error { return atomicfile.Swap(path+".new", path) })
}

// load falls back on the record before, if a power cut has damaged the last.
func load(folder string) (Record, error) {
	r, err := loadFile(folder, recordName)
	if errors.Is(err, errDamaged) {
		if flushed, flushedErr := loadFile(folder, flushedName); flushedErr == nil {
			return flushed, nil
		}
	}
	return r, err
}

func loadFile(folder, name string) (Record, error) {
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		return Record{}, err
	}
	r, err := decode(data)
	if err == nil && digest(r.ChatID) != filepath.Base(filepath.Dir(folder)) {
		return Record{}, fmt.Errorf("%w: it names another chat than its folder", errDamaged)
	}
	return r, err
}

func decode(data []byte) (Record, error) {
	// A newer format may give the other fields other types.
	var head struct{ Version float64 }
	if json.Unmarshal(data, &head) == nil && head.Version > formatVersion {
		return Record{}, errNewer
	}
	var r Record
	if err := json.Unmarshal(data, &r); err != nil {
		return Record{}, fmt.Errorf("%w: %w", errDamaged, err)
	}
	if !r.complete() {
		return Record{}, fmt.Errorf("%w: a field is missing or has an unknown value", errDamaged)
	}
	return r, nil
}

func (r Record) complete() bool {
	return r.Version == formatVersion && r.ID != "" && r.ChatID != "" && isOwnerName(r.Owner) && isTime(r.StartedAt) &&
		oneOf(r.Delivery, "attach", "wake", "silent") && oneOf(r.Chip, "", "shown", "removed") &&
		oneOf(r.Cause, "", "cancelled", "timedOut", "interrupted") &&
		(r.Outcome == nil || r.Outcome.complete())
}

func (o Outcome) complete() bool {
	return isTime(o.EndedAt) && oneOf(o.Reason, "exited", "signaled", "cancelled", "timedOut", "interrupted")
}

// isTime refuses what package time reads but will not write, such as the zone
// +24:00, which would fail every reply that lists the task.
func isTime(t time.Time) bool {
	_, err := t.MarshalText()
	return err == nil && !t.IsZero()
}

func oneOf(value string, allowed ...string) bool { return slices.Contains(allowed, value) }
