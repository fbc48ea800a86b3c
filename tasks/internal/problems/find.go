// Package problems finds the errors and warnings that a command's output places
// in a file, whatever tool wrote them.
//
// It works outwards from each place, such as "cart.go:12:5". The message stands
// on that line, on a headline above it, or on one below. The package reads the
// file system, but knows neither tasks nor logs.
package problems

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const (
	// Max is how many problems Find returns at most.
	Max = 100

	maxLineBytes    = 1 << 10 // of a line, the rest is not looked at
	maxMessageBytes = 300
)

// Severity is Error or Warning.
type Severity string

// The severities, named as on the wire and on disk.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Problem is a message about a place in a file.
type Problem struct {
	Path         string // absolute; it was a regular file when the problem was found
	Line, Column int    // from 1; Column is 0 if unknown
	Severity     Severity
	Message      string
	OutputLine   int // the number of the last line of output that it was taken from

	FileVersion string // from FindOnDisk only; see FileVersion
}

// A Line is a numbered line of output.
type Line struct {
	Number int
	Text   string

	// For a line that byProgram has sorted:
	label  string // what stood before the text
	others int    // how many lines of other programs came before it
}

// State says how far a command has come. The surer it is to have failed, the
// less a line has to say to count as an error.
type State int

// The states of a command.
const (
	Working State = iota
	Failed
	Succeeded
)

// A Command is what printed the output.
type Command struct {
	Text  string
	Dir   string   // absolute; where it started
	Env   []string // for the variables in a "cd"
	State State
}

// FindOnDisk is Find in the machine's files; on Windows, in those on the command's drive.
func FindOnDisk(command Command, lines []Line) []Problem {
	drive := filepath.VolumeName(command.Dir)
	command.Dir = slashed(command.Dir)
	found := Find(os.DirFS(drive+string(filepath.Separator)), command, lines)
	for i := range found {
		found[i].Path = drive + filepath.FromSlash(found[i].Path)
		found[i].FileVersion = FileVersion(found[i].Path)
	}
	return found
}

// FileVersion returns a text that changes when the file does, or "" if it is gone.
func FileVersion(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size())
}

// Find returns the problems in the lines, errors first and otherwise in their
// order. Root is the file system at "/". It blocks on a bounded number of file
// operations, and on none if no line has the form of a place.
func Find(root fs.FS, command Command, lines []Line) []Problem {
	f := &finder{state: command.State, files: newFiles(root, command), lines: make([]line, len(lines)), seen: map[Problem]int{}}
	for i, l := range untangled(lines) {
		f.lines[i] = line{number: l.Number, position: l.Number - l.others, text: l.Text[:min(len(l.Text), maxLineBytes)]}
	}
	f.goTests = sync.OnceValue(f.readGoTests)
	f.findPlaces()
	f.end = lines[max(0, len(lines)-summaryLines):]
	for i := 0; i < len(f.lines) && f.sure < Max; i++ {
		if f.lines[i].place.isOwn() {
			f.explain(i)
		}
	}
	return f.result()
}

type line struct {
	number   int
	position int // among the lines of its program
	text     string
	place    *place // nil if it names none
}

type finder struct {
	state   State
	files   *files
	lines   []line
	end     []Line // where a tool sums up how it went
	goTests func() []goTestLine

	found []finding
	sure  int             // how many of them are diagnosed errors
	seen  map[Problem]int // indexes of found, by what makes two problems the same
}

// A finding is a problem with how plainly the output told of it.
type finding struct {
	Problem
	evidence evidence
}

type evidence int

const (
	lastResort evidence = iota // only says that a step failed, as make does
	suggested                  // a place and a remark, which is an error if the command failed
	reported                   // a failure and its trace, which a passing test may log too
	diagnosed                  // a compiler's or a linter's own form
	tooMuch                    // more than any line has
)

// findPlaces gives each line its place, following make from folder to folder.
func (f *finder) findPlaces() {
	heading := ""
	for i := range f.lines {
		l := &f.lines[i]
		f.files.followDirectory(l.text)
		if p := listedPlace(l.text); p != nil {
			p.path = f.files.resolve(heading)
			l.place = p
		} else {
			l.place = f.placeIn(i)
			if l.text != "" && l.text[0] != ' ' {
				heading = l.text
			}
		}
	}
}

// placeIn returns the first place of line i in the project's files, else its first at all.
func (f *finder) placeIn(i int) (first *place) {
	for p := range places(f.lines[i].text) {
		f.resolve(p, i)
		if p.isOwn() {
			return p
		}
		first = cmp.Or(first, p)
	}
	return first
}

func (f *finder) add(p *place, at int, severity Severity, message string, e evidence) {
	problem := Problem{Path: p.path, Line: p.line, Severity: severity}
	key := problem
	if e != reported {
		// One crash is often logged twice, in other words. A compiler says each thing once.
		key.Column, key.Message = p.column, tidy(message)
	}
	if strings.TrimSpace(message) == "" {
		return
	}
	if i, ok := f.seen[key]; ok {
		f.found[i].Column = cmp.Or(f.found[i].Column, p.column)
		return
	}
	problem.Column, problem.Message, problem.OutputLine = p.column, tidy(message), f.lines[at].number
	f.seen[key] = len(f.found)
	f.found = append(f.found, finding{problem, e})
	if severity == Error && e == diagnosed {
		f.sure++
	}
}

func tidy(message string) string {
	message = strings.Join(strings.Fields(message), " ")
	message = strings.TrimPrefix(strings.TrimPrefix(message, "error: "), "warning: ")
	if len(message) > maxMessageBytes {
		message = message[:maxMessageBytes-len("…")] + "…"
	}
	return strings.ToValidUTF8(message, "")
}

func (f *finder) result() []Problem {
	var errors, warnings []Problem
	least := f.leastEvidence()
	for _, found := range f.found {
		switch {
		case found.Severity == Warning:
			warnings = append(warnings, found.Problem)
		case found.evidence >= least:
			errors = append(errors, found.Problem)
		}
	}
	all := slices.Concat(errors, warnings)
	return slices.Clone(all[:min(len(all), Max)])
}

// leastEvidence returns what an error needs to be believed.
func (f *finder) leastEvidence() evidence {
	switch {
	case f.state == Working:
		return reported
	case f.state == Succeeded && len(f.found) > 0 && hidesExitCode(f.files.command.Text):
		return f.leastEvidenceBySummary()
	case f.state == Succeeded:
		return tooMuch
	case slices.ContainsFunc(f.found, func(found finding) bool { return found.Severity == Error && found.evidence > lastResort }):
		return suggested
	}
	return lastResort
}

// leastEvidenceBySummary serves a command whose exit code says nothing about its tool.
func (f *finder) leastEvidenceBySummary() evidence {
	var summary Run
	summary.readSummary(f.end)
	switch {
	case summary.Failure.Number != 0:
		return reported
	case summary.Success.Number != 0:
		return tooMuch
	}
	return diagnosed
}
