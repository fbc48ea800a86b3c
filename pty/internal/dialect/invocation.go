// Package dialect knows how to hand a script to each kind of shell, and how to have
// that shell report what the script has changed in it.
package dialect

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/shell"
)

// maxArgument is a little under the 128 KiB that Linux allows one argument or variable.
const maxArgument = 127 << 10

var (
	posixShell = lazy.Regexp(`^(ba|da|a|z|k|mk)?sh[-.\d]*$`)
	// readsProcesses matches a script that could find its own text among the arguments of processes.
	readsProcesses = lazy.Regexp(`\b(ps|pgrep|pkill|pstree|cmdline)\b`)
)

// Script is a command for a shell, with its environment.
type Script struct {
	Shell string // a path
	Text  string
	Env   []string

	Terminal bool // it has a Unix terminal, on which the shell can control jobs
	Carry    bool // the shell is to report as it exits

	Bindings shell.Bindings         // that earlier scripts have left; the exported ones are in Env too
	IsSecret func(name string) bool // if not nil, the shell is to list its variables once it may have set such a one
}

// Invocation returns the arguments and the environment with which the shell
// runs the script. If report is a path, the shell writes there what Reports reads.
func (s Script) Invocation(report string) (args, env []string) {
	args = []string{filepath.Base(s.Shell)}
	if s.needsJobControl() {
		args = append(args, "-m")
	}
	// A command that was typed is in no process's arguments.
	indirect := s.IsPOSIX() && readsProcesses().MatchString(s.Text)
	given, setUp, changes := s, "", s.IsPOSIX() && (s.Carry || s.Bindings != nil) && s.CanChangeShell()
	if changes {
		setUp, s.Env = s.loading()
	}
	if listing := s.withListings(); report != "" && listing != s.Text {
		s.Text, setUp = listing, setUpListing(report)+setUp
	}
	switch {
	case changes && s.Carry && report != "":
		if given.hasStartupState() {
			setUp = callReport + "; " + setUp
		}
		s = s.reporting(setUpReport(given.writeReport(report))+setUp, indirect)
	case setUp != "":
		s = s.after(setUp, indirect)
	case indirect || len(s.Text) > maxArgument:
		s = s.throughVariables()
	}
	return append(args, "-c", s.Text), s.Env
}

// needsJobControl is true of a script that runs timeout. That program leaves
// the shell's process group, and has the terminal only as a job of its own. A
// script with background commands goes without, or they would lose their empty input.
func (s Script) needsJobControl() bool {
	if !s.Terminal || !s.IsPOSIX() || !strings.Contains(s.Text, "timeout") {
		return false
	}
	file, err := shell.Parse(s.Text)
	if err != nil {
		return false
	}
	runsTimeout, background := false, false
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Stmt:
			background = background || node.Background
		case *syntax.CallExpr:
			runsTimeout = runsTimeout || slices.ContainsFunc(node.Args, func(word *syntax.Word) bool { return filepath.Base(word.Lit()) == "timeout" })
		}
	}
	return runsTimeout && !background
}

// IsPOSIX reports whether the shell has the name of one that is known to take POSIX syntax.
func (s Script) IsPOSIX() bool { return posixShell().MatchString(shell.Name(s.Shell)) }

// throughVariables moves the text to the environment, and returns a short script
// that runs it from there. $0, $@, line numbers and standard input are the same
// either way, but errors mention eval and the shell forks for its last command.
func (s Script) throughVariables() Script {
	names, env := s.inVariables()
	s.Text, s.Env = `eval "unset `+strings.Join(names, " ")+`; $`+strings.Join(names, "$")+`"`, env
	return s
}

// inVariables returns the environment with the text in new variables that any system takes, and their names.
func (s Script) inVariables() (names, env []string) {
	env = slices.Clone(s.Env)
	taken := 0 // by a script within this one
	for slices.ContainsFunc(env, func(entry string) bool { return nameOf(entry) == fmt.Sprint("CHIPD_", taken) }) {
		taken++
	}
	for rest := s.Text; rest != ""; {
		n := min(len(rest), maxVariable)
		for n < len(rest) && n > maxVariable-utf8.UTFMax && !utf8.RuneStart(rest[n]) {
			n--
		}
		name := fmt.Sprint("CHIPD_", taken+len(names))
		names = append(names, name)
		env = append(env, name+"="+rest[:n])
		rest = rest[n:]
	}
	return names, env
}
