package dialect

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/shell"
)

// maxReport is room for the largest environment that a command could be started
// with. After a longer report nothing is carried.
const maxReport = 4 << 20

var (
	// bookkeeping matches what a shell, its terminal or this package sets anew for each command.
	bookkeeping = lazy.Regexp(`^(_|SHLVL|(OLD)?PWD|SHELLOPTS|BASHOPTS|GPG_TTY|CHIPD_\d+|__chipd_\w+)$`)
	// unlisted are missing from a report without having been unset.
	unlisted = []string{"COLUMNS", "LINES", "PS1", "PS2"}
	// presetByBash matches the variables that it has by itself, without exporting them.
	presetByBash = lazy.Regexp(`^(BASH(PID|_.+)?|COMP_.+|EPOCH.+|HISTCMD|DIRSTACK|E?UID|FUNCNAME|GROUPS|HOST(NAME|TYPE)|IFS|` +
		`LINENO|(MACH|OS)TYPE|OPT(ERR|IND)|PIPESTATUS|PPID|PS4|S?RANDOM|SECONDS|SHELL|TERM|PATH|COLUMNS|LINES)$`)
	// readOnly matches a declaration up to its option r, alone or among others.
	readOnly = lazy.Regexp(`^(declare|typeset(?: -g)?)(?:( -[a-zA-Z]+)r| -r( ))`)
)

// Changes are what a script has done to its shell.
type Changes struct {
	Dir      string // the last, whether or not it has changed
	OldDir   string // where "cd -" would go; empty if the shell has not said
	Bindings shell.Bindings
}

// Reports reads what the shell of one script writes to the path of its Invocation.
// It is not safe for concurrent use.
type Reports struct {
	Script Script

	unfinished  []byte
	first, last *Changes // each has all the bindings; first is nil unless the shell has reported at its start
	overflow    bool
}

// Write takes the next bytes. It returns the variables of each report or list that
// they complete, exported or not, as "NAME=value".
func (r *Reports) Write(data []byte) (variables []string) {
	const end = "\x00.\x00"
	searched := max(len(r.unfinished)-len(end), 0)
	r.unfinished = append(r.unfinished, data...)
	for bytes.Contains(r.unfinished[searched:], []byte(end)) {
		report, rest, _ := bytes.Cut(r.unfinished, []byte(end))
		variables = append(variables, r.read(strings.Split(string(report), "\x00"))...)
		r.unfinished, searched = bytes.Clone(rest), 0
	}
	if len(r.unfinished) > maxReport {
		r.unfinished, r.overflow = nil, true
	}
	return variables
}

// Changes goes by the last whole report, and is false if there is none.
func (r *Reports) Changes() (changes Changes, ok bool) {
	if r.last == nil || r.overflow {
		return Changes{}, false
	}
	// A shell can neither list nor change an entry such as "a.b=c".
	before := exported(r.Script.Env)
	maps.DeleteFunc(before, func(b shell.Binding, _ *string) bool { return !syntax.ValidName(b.Name) })
	if r.first != nil {
		before = maps.Clone(r.first.Bindings)
	}
	maps.Copy(before, r.Script.loaded())
	changes = difference(r.last.Dir, before, r.last.Bindings)
	r.Script.dropUnnamedVariables(changes.Bindings)
	return changes, true
}

func (r *Reports) read(fields []string) (variables []string) {
	if len(fields) == 2 && fields[0] == "list" {
		return declaredValues(fields[1])
	}
	if len(fields) < 2 || !strings.HasPrefix(fields[0], "/") {
		return nil
	}
	state := &Changes{Dir: strings.TrimSuffix(fields[0], "\n")}
	switch name, rest := shell.Name(r.Script.Shell), fields[2:]; {
	case fields[1] == "zsh":
		state.Bindings = readZsh(rest, name)
	case fields[1] == "declare" && len(rest) > 0:
		state.Bindings = readBash(rest, name)
	default:
		state.Bindings = exported(rest)
	}
	maps.DeleteFunc(state.Bindings, func(b shell.Binding, _ *string) bool { return !b.Function && !syntax.ValidName(b.Name) })
	if r.first == nil && r.Script.hasStartupState() {
		r.first = state
	} else {
		r.last = state
	}
	return Variables(state.Bindings)
}

// Variables returns those among the bindings that are set, exported or not, as "NAME=value".
func Variables(bindings shell.Bindings) (entries []string) {
	for binding, value := range bindings {
		switch {
		case value == nil || binding.Function:
		case binding.Shell == "":
			entries = append(entries, binding.Name+"="+*value)
		default:
			entries = append(entries, declaredValues(*value)...)
		}
	}
	return entries
}

// declaredValues reads lines such as `declare -x NAME="value"` or `NAME='value'`.
func declaredValues(text string) (entries []string) {
	for text != "" {
		var line string
		line, text = unquoteLine(text)
		if start, value, ok := strings.Cut(line, "="); ok {
			entries = append(entries, start[strings.LastIndexByte(start, ' ')+1:]+"="+value)
		}
	}
	return entries
}

// readBash reads the output of declare -p, and perhaps of declare -F and declare -f.
// The shell parser will not do, since it takes only UTF-8.
func readBash(fields []string, name string) shell.Bindings {
	bindings, listsAll := shell.Bindings{}, len(fields) == 3
	for text := fields[0]; text != ""; {
		line, rest := unquoteLine(text)
		if words := strings.SplitN(line, " ", 3); len(words) == 3 {
			switch variable, value, set := strings.Cut(words[2], "="); {
			case !set:
			case strings.Contains(words[1], "x") && !strings.ContainsAny(words[1], "aAn"): // arrays and references reach no child
				bindings[shell.Binding{Name: variable}] = &value
			case listsAll && !presetByBash().MatchString(variable):
				bindings[shell.Binding{Name: variable, Shell: name}] = new(writable(text[:len(text)-len(rest)]))
			}
		}
		text = rest
	}
	if !listsAll {
		return bindings
	}
	// Both lists of functions have one order, and each definition ends where the next begins.
	text := "\n" + fields[2]
	for _, line := range slices.Backward(strings.Split(strings.TrimSpace(fields[1]), "\n")) {
		function := line[strings.LastIndexByte(line, ' ')+1:]
		if at := strings.LastIndex(text, "\n"+function+" () \n"); at >= 0 {
			bindings[shell.Binding{Name: function, Shell: name, Function: true}], text = new(text[at+1:]), text[:at+1]
		}
	}
	return bindings
}

// readZsh reads fields of a letter for the kind, a name, "=", and a value or a definition.
func readZsh(fields []string, shellName string) shell.Bindings {
	bindings := shell.Bindings{}
	for _, field := range fields {
		name, text, ok := strings.Cut(field, "=")
		switch {
		case !ok || name == "":
		case name[0] == 'e':
			bindings[shell.Binding{Name: name[1:]}] = &text
		default:
			bindings[shell.Binding{Name: name[1:], Shell: shellName, Function: name[0] == 'f'}] = new(writable(text))
		}
	}
	return bindings
}

// writable takes the option r out of a variable's declaration, so that its file can be sourced again.
func writable(declaration string) string {
	return readOnly().ReplaceAllString(declaration, "$1$2$3")
}

// difference returns what turns the first bindings into the second, for a shell that ended in the directory.
func difference(dir string, before, after shell.Bindings) Changes {
	changes := shell.Bindings{}
	for binding, value := range after {
		if old := before[binding]; old == nil || *old != *value {
			changes[binding] = value
		}
	}
	for binding := range before {
		if after[binding] == nil && !slices.Contains(unlisted, binding.Name) {
			changes[binding] = nil
		}
	}
	maps.DeleteFunc(changes, func(b shell.Binding, _ *string) bool { return bookkeeping().MatchString(b.Name) })
	if old := after[shell.Binding{Name: "OLDPWD"}]; old != nil && strings.HasPrefix(*old, "/") {
		return Changes{dir, *old, changes}
	}
	return Changes{dir, "", changes}
}

func exported(env []string) shell.Bindings {
	bindings := make(shell.Bindings, len(env))
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		bindings[shell.Binding{Name: name}] = &value
	}
	return bindings
}

func nameOf(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}
