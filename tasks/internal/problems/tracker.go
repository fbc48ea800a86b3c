package problems

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A Tracker follows the runs of a command that keeps working, such as a watcher or a
// server. Each run replaces the problems of the one before. Under a runner that labels its
// programs' lines, each program has runs of its own.
//
// The zero value is ready. A Tracker is not safe for concurrent use.
type Tracker struct {
	labelled bool
	programs []*program
}

// Output is a command's text, with the signs of a new run that are not in it.
type Output struct {
	// Lines returns those from the number on, as far as they are within reach.
	Lines func(from int) []Line
	// How many lines there were when the screen was last cleared, and when the command
	// last began to watch and then printed more.
	Cleared, Idle int
	Complete      bool // the command has ended
}

// Status sums up the latest runs.
type Status struct {
	First          int  // the first line of the one that started last
	Ended          bool // they have said that they are over
	Watched        bool // some run has
	Failed, Passed bool
}

// A Failure is a latest run that has errors.
type Failure struct {
	First int // its first line
	// Newest is the line that told of the newest error, with its label. If the
	// run before had all of them too, that line is older than First.
	Newest Line
}

type program struct {
	name     string
	last     Line // at the last search
	status   Status
	problems []Problem
	// The line that first told of each error: of those in this run, and of those that stood before it.
	errors, before map[string]Line
}

// From returns the number of the first line that Update will want.
func (t *Tracker) From() int {
	if len(t.programs) == 0 {
		return 0
	}
	first := slices.MinFunc(t.programs, func(a, b *program) int { return a.status.First - b.status.First }).status.First
	if t.labelled {
		first-- // see byProgram
	}
	return first
}

// Update searches the latest run of each program with find.
func (t *Tracker) Update(out Output, find func([]Line) []Problem) {
	parts := []part{{lines: out.Lines(t.From()), cleared: out.Cleared}}
	switch {
	case t.labelled:
		parts = byProgram(parts[0].lines)
	case isLabelled(parts[0].lines):
		*t, parts = Tracker{labelled: true}, byProgram(out.Lines(0))
	}
	for _, part := range parts {
		p, last := t.program(part.name), Line{}
		if len(part.lines) > 0 {
			last = part.lines[len(part.lines)-1]
		}
		// The others' lines may have pushed the errors of a silent program out of reach.
		if p == nil || t.labelled && !out.Complete && last.Number == p.last.Number && last.Text == p.last.Text {
			continue
		}
		first := max(p.status.First, part.cleared+1)
		// A watcher that words its runs may print between them, as when asked for help.
		if !p.status.Watched && last.Number > out.Idle {
			first = max(first, out.Idle+1)
		}
		p.search(part.lines, first, find)
		p.last = last
	}
}

// program returns nil if there are too many.
func (t *Tracker) program(name string) *program {
	if i := slices.IndexFunc(t.programs, func(p *program) bool { return p.name == name }); i >= 0 {
		return t.programs[i]
	}
	if len(t.programs) == maxPrograms {
		return nil
	}
	t.programs = append(t.programs, &program{name: name})
	return t.programs[len(t.programs)-1]
}

// search reads the program's latest run, which starts no sooner than the line first.
func (p *program) search(lines []Line, first int, find func([]Line) []Problem) {
	run, old := LatestRun(LinesFrom(lines, first)), p.status
	first = max(first, run.First)
	// A watcher's run that never ended says nothing of the errors before it.
	if first != old.First && (old.Ended || !old.Watched || len(p.errors) > 0) {
		p.before = p.errors
	}
	lines = LinesFrom(lines, first)
	p.problems = slices.DeleteFunc(find(lines), run.excuses)
	p.errors = errorsOf(lines, run, p.problems)
	for key := range p.errors {
		p.errors[key] = cmp.Or(p.before[key], p.errors[key])
	}
	failed := len(p.errors) > 0 || run.Failure.Number != 0
	p.status = Status{First: first, Ended: run.Ended, Watched: old.Watched || run.Watched, Failed: failed, Passed: !failed && run.Success.Number != 0}
}

// errorsOf returns the line that tells of each error in a run. The keys stay the
// same when an edit moves the error, or the next run takes another time.
func errorsOf(lines []Line, run Run, found []Problem) map[string]Line {
	errors, counts := map[string]Line{}, map[string]int{}
	add := func(key string, l Line) {
		counts[key]++
		errors[fmt.Sprint(key, "\n", counts[key])] = Line{Number: l.Number, Text: l.label + l.Text}
	}
	for _, p := range found {
		if p.Severity == Error {
			add(p.Path+"\n"+p.Message, LinesFrom(lines, p.OutputLine)[0])
		}
	}
	if !run.Ended || run.Failure.Number == 0 {
		return errors
	}
	for _, l := range lines { // for the errors that name no place
		if l != run.Failure && headlineSeverity(l.Text) == Error || l == run.Failure && len(errors) == 0 {
			add(strings.Join(strings.FieldsFunc(l.Text[:min(len(l.Text), maxMessageBytes)], unicode.IsDigit), ""), l)
		}
	}
	return errors
}

// Problems returns those of the latest runs, errors first.
func (t *Tracker) Problems() (all []Problem) {
	for _, p := range t.programs {
		all = append(all, p.problems...)
	}
	slices.SortStableFunc(all, func(a, b Problem) int { return cmp.Compare(a.Severity, b.Severity) })
	return all[:min(len(all), Max)]
}

// Status is the zero value before the first Update.
func (t *Tracker) Status() (all Status) {
	busy := false
	for _, p := range t.programs {
		s := p.status
		all = Status{max(all.First, s.First), all.Ended || s.Ended, all.Watched || s.Watched, all.Failed || s.Failed, all.Passed || s.Passed}
		busy = busy || s.Watched && !s.Ended
	}
	all.Ended, all.Passed = all.Ended && !busy, all.Passed && !all.Failed
	return all
}

// Failures returns one for each program whose latest run has errors.
func (t *Tracker) Failures() (failures []Failure) {
	for _, p := range t.programs {
		if len(p.errors) > 0 {
			newest := slices.MaxFunc(slices.Collect(maps.Values(p.errors)), func(a, b Line) int { return a.Number - b.Number })
			failures = append(failures, Failure{p.status.First, newest})
		}
	}
	return failures
}

// LinesFrom returns the lines that have the number or a higher one.
func LinesFrom(lines []Line, number int) []Line {
	i, _ := slices.BinarySearchFunc(lines, number, func(l Line, number int) int { return l.Number - number })
	return lines[i:]
}
