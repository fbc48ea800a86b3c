package setup

import (
	"cmp"
	"slices"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
)

// Status is how an agent's settings stand in a scope.
type Status struct {
	Path      string   // of the file for the server's entry
	Command   string   // that the entry runs; "" if there is none
	Recorded  bool     // Apply has been at work
	KeepShell bool     // as the settings suggest
	Drift     []Change // what Apply would have to change
	Steps     []string
}

// Status compares the settings with those of the setup that comes closest to them, since the flags of Apply are not known.
func (s Setup) Status() (status Status, err error) {
	server := s.Agent.edits(s)[0]
	document, err := readDocument(server.path)
	if err != nil {
		return status, err
	}
	status.Path = server.path
	status.Command, _ = document.Get(server.entry + ".command").(string)
	files, err := s.openFiles()
	if err != nil {
		return status, err
	}
	if status.Recorded = len(files.list) > 0; !status.Recorded && status.Command == "" {
		return status, nil
	}
	s.Program, s.Flags = cmp.Or(status.Command, s.Program), nil
	if slices.Contains(textsOf(document.Get(server.entry+".args")), "--state-dir") {
		s.Flags = []string{"--state-dir", s.StateDir}
	}
	fewest := -1
	for _, s.KeepShell = range []bool{true, false} {
		report, err := s.Apply(true)
		if err != nil {
			return status, err
		}
		if drift, edits := s.drift(report.Changes); fewest < 0 || edits < fewest {
			fewest, status.KeepShell, status.Drift, status.Steps = edits, s.KeepShell, drift, report.Steps
		}
	}
	return status, nil
}

// drift leaves out the changes that would do no good, and counts the edits of the rest.
func (s Setup) drift(changes []Change) (drift []Change, edits int) {
	wanted := s.Agent.edits(s)
	varies := func(e settings.Edit) bool {
		return slices.ContainsFunc(wanted, func(f fileEdits) bool { return f.varies != "" && f.varies == e.Path })
	}
	for _, change := range changes {
		document := peek(change.Path)
		change.Made = slices.DeleteFunc(change.Made, func(e settings.Edit) bool { return varies(e) || isTuned(document, e) })
		change.TakenBack = slices.DeleteFunc(change.TakenBack, varies)
		if count := len(change.Made) + len(change.TakenBack); count > 0 {
			drift, edits = append(drift, change), edits+count
		}
	}
	return drift, edits
}

// isTuned reports whether the user has only chosen another number, or added words to the edit's.
func isTuned(document *settings.Document, e settings.Edit) bool {
	switch value := e.Value.(type) {
	case int:
		return document.Get(e.Path) != nil
	case []string:
		return !slices.ContainsFunc(value, func(word string) bool { return !document.Has(settings.Add(e.Path, word)) })
	}
	return false
}

// remains returns the settings that some setup would have made, and that are there.
func (s Setup) remains() (remains []Change) {
	s.KeepShell = false
	wanted := s.Agent.edits(s)
	if peek(wanted[0].path).Get(wanted[0].entry) == nil {
		return nil
	}
	for _, want := range wanted {
		document := peek(want.path)
		there := slices.DeleteFunc(want.edits, func(e settings.Edit) bool { return e.Path == want.varies || !document.Has(e) })
		if len(there) > 0 || want.entry != "" {
			remains = append(remains, Change{Path: want.path, TakenBack: there})
		}
	}
	return remains
}
