package tasks

import (
	"slices"

	"github.com/chipd/chipd/tasks/internal/problems"
	"github.com/chipd/chipd/tasks/internal/store"
)

// MaxProblems is how many problems a task has at most.
const MaxProblems = problems.Max

// Problem is an error or a warning that a task's output places in a file.
type Problem struct {
	Path         string // absolute; it was a regular file when the problem was found
	Line, Column int    // from 1; Column is 0 if unknown
	Severity     string // "error" or "warning"
	Message      string
	FileVersion  string // of the file when the problem was found; "" if unknown
}

// Problems are those of one task. The zero value has none.
type Problems struct{ list *[]Problem }

func newProblems(list []Problem) Problems {
	if len(list) == 0 {
		return Problems{}
	}
	return Problems{&list}
}

// List returns them, errors first. The caller must not change it.
func (p Problems) List() []Problem {
	if p.list == nil {
		return nil
	}
	return *p.list
}

// Count returns how many there are of each severity.
func (p Problems) Count() (errors, warnings int) {
	for _, problem := range p.List() {
		if problem.Severity == string(problems.Error) {
			errors++
		}
	}
	return errors, len(p.List()) - errors
}

func (p Problems) stored() (list []store.Problem) {
	for _, problem := range p.List() {
		list = append(list, store.Problem(problem))
	}
	return list
}

func restoreProblems(stored []store.Problem) Problems {
	var list []Problem
	for _, problem := range stored {
		list = append(list, Problem(problem))
	}
	return newProblems(list)
}

// setProblems keeps an equal list, so that nothing is stored or announced for it.
func (s *state) setProblems(list []Problem) {
	if !slices.Equal(list, s.problems.List()) {
		s.problems = newProblems(list)
		s.unfixed = s.problems
	}
}
