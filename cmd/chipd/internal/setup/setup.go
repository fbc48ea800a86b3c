// Package setup makes other vendors' agents run their commands through chipd.
// It edits their settings, and records how to take that back.
package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/policy"
)

// Agent is a row of the table of agents, with how to edit that agent's settings.
type Agent struct {
	agents.Agent

	// edits starts with the file that has the server's entry.
	edits func(Setup) []fileEdits
	// limits reads what the user has forbidden the agent's shell, in the scope alone.
	limits func(Setup, *limits)
	// steps says what the user has yet to do.
	steps func(Setup) []string
	// asksForGaps has the guard ask for every command beside a shell whose limits it cannot all apply.
	asksForGaps bool
	// leavings are what the agent installs in its folder once that has a plugin.
	leavings []string
	// root, if set, is the folder that a project's setup holds for, in place of the project's own.
	root func(Setup) string

	// Costs are what stops working when its shell is turned off.
	Costs []string
}

// Agents are those that can be set up.
var Agents = []Agent{claude, codex, gemini, copilot, opencode}

// Setup is one agent in one scope. The agent's folders are found in this process's environment.
type Setup struct {
	Agent     Agent
	User      bool // the scope is all projects
	KeepShell bool

	Project  string
	Home     string
	StateDir string
	Program  string   // chipd's path
	Flags    []string // for each call of it

	asks bool // the guard is to ask for every command; Apply sets this
}

// fileEdits is what one file should hold.
type fileEdits struct {
	path   string
	edits  []settings.Edit
	entry  string // the server's, if it is in this file
	varies string // the path of a list, if any, that depends on the environment in which setup runs
}

// ownFile is a file that is all chipd's, such as a plugin's. One that starts with "#!" can be run.
// Setup replaces its text, and undo removes it unless the user has changed that.
func ownFile(path, text string) fileEdits {
	return fileEdits{path: path, edits: []settings.Edit{settings.Whole(text)}}
}

// Report is what a person is told.
type Report struct {
	Changes    []Change
	NotCarried []string // limits on the agent's shell that do not hold for chipd
	Asks       bool     // for every command, because of those
	Steps      []string
	Remains    []Change // what Undo has no record of, and so leaves
}

// Change is what happens to one file.
type Change struct {
	Path             string
	Created, Deleted bool
	Made, TakenBack  []settings.Edit
}

// Apply sets the agent up, or only reports. If any file cannot be edited, none is written.
func (s Setup) Apply(dryRun bool) (report Report, err error) {
	limits := s.readLimits()
	if s.User && len(limits.rules) > 0 && policy.Folder(os.Getenv) == "" {
		return report, errors.New("there is no folder for the rules that you have given the agent; set XDG_CONFIG_HOME")
	}
	s.asks = s.KeepShell && s.Agent.asksForGaps && limits.gaps
	files, err := s.openFiles()
	if err != nil {
		return report, err
	}
	wanted := append([]fileEdits{s.rulesFor(limits)}, s.Agent.edits(s)...)
	err = files.apply(append(wanted, s.exclusions(files, wanted)))
	if err != nil {
		return report, err
	}
	if !dryRun {
		err = files.write()
	}
	return Report{Changes: files.changes(), NotCarried: limits.lost, Asks: s.asks, Steps: s.Agent.steps(s)}, err
}

// Undo takes back what Apply has recorded for the scope, or only reports.
func (s Setup) Undo(dryRun bool) (report Report, err error) {
	files, err := s.openFiles()
	if err != nil {
		return report, err
	}
	if len(files.list) == 0 {
		return Report{Remains: s.remains()}, nil
	}
	if err := files.undo(); err != nil {
		return report, err
	}
	if !dryRun {
		err = files.write()
	}
	return Report{Changes: files.changes()}, err
}

func (s Setup) inScope(user bool) Setup {
	s.User = user
	return s
}

// file returns a path in the agent's folder of the scope.
func (s Setup) file(name ...string) string {
	folder := filepath.Join(s.Project, s.Agent.Folder)
	if s.User {
		folder = s.Agent.UserFolder(s.Home, os.Getenv)
	}
	return filepath.Join(folder, filepath.Join(name...))
}

// server returns the edits that make the entry start chipd.
func (s Setup) server(entry string) []settings.Edit {
	args := slices.Concat([]string{"mcp", "--guard", "--carry-over", "--with-hook"}, s.Flags)
	if s.KeepShell {
		args = append(args, "--beside-shell")
	}
	if s.asks {
		args = append(args, "--ask")
	}
	if s.Agent.Wake != nil {
		args = append(args, "--wake", s.Agent.Name)
	}
	return []settings.Edit{settings.Set(entry+".command", s.Program), settings.Set(entry+".args", args)}
}

// readDocument takes a missing file for an empty one.
func readDocument(path string) (*settings.Document, error) {
	data, _, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*settings.Document, error) {
	document, err := settings.Parse(path, data)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, err)
	}
	return document, nil
}

// peek takes a file that cannot be read for an empty one.
func peek(path string) *settings.Document {
	document, err := readDocument(path)
	if err != nil {
		document, _ = settings.Parse(path, nil) // nothing is always valid
	}
	return document
}

// filesIn lists the folder's files that have the extension.
func filesIn(folder, extension string) (paths []string) {
	entries, _ := os.ReadDir(folder) // a missing folder has none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == extension {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// textsOf returns the strings of a list, or the one string.
func textsOf(value any) (texts []string) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
