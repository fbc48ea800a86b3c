package script

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/chipd/chipd/internal/lazy"
)

// A launcher is a program that runs its arguments.
type launcher struct {
	subcommand string // the words with which it does, if it has other uses
	operands   int    // how many come before the command
	bare       string // short options that are known to take no value
	shellText  bool   // an argument may be a whole command line
	project    bool   // it runs a project's tools, so a rule that names the tool may permit it
}

var shells = []string{"sh", "bash", "dash", "zsh", "ksh", "ash", "fish"}

var launchers = sync.OnceValue(func() map[string][]launcher {
	table := map[string][]launcher{}
	add := func(programs string, l launcher) {
		for program := range strings.FieldsSeq(programs) {
			table[program] = append(table[program], l)
		}
	}
	add("command builtin exec nohup nice ionice setsid stdbuf time unbuffer caffeinate busybox strace ltrace unshare nsenter pkexec setpriv xvfb-run", launcher{})
	add("sudo doas", launcher{bare: "EHnSb"})
	add("xargs", launcher{bare: "0rt"})
	add("timeout gtimeout taskset chrt chroot", launcher{operands: 1})
	add("env", launcher{bare: "i", shellText: true})
	add("watch trap parallel script "+strings.Join(shells, " "), launcher{shellText: true})
	add("flock su runuser", launcher{operands: 1, shellText: true})
	add("npx pnpx bunx uvx", launcher{bare: "y", shellText: true, project: true})
	add("npm pnpm yarn bundle", launcher{subcommand: "exec", shellText: true, project: true})
	add("npm bun", launcher{subcommand: "x", project: true})
	add("pnpm yarn", launcher{subcommand: "dlx", project: true})
	add("uv poetry pipenv pipx pdm", launcher{subcommand: "run", project: true})
	add("python", launcher{subcommand: "-m", project: true})
	add("git", launcher{subcommand: "submodule foreach", shellText: true})
	add("git", launcher{subcommand: "bisect run"})
	add("git", launcher{subcommand: "rebase --exec", shellText: true})
	add("git", launcher{subcommand: "rebase -x", shellText: true})
	return table
})

// Family is the Program, but without the version in names such as python3.12.
func (c Call) Family() string {
	if name := strings.TrimRight(c.Program(), "0123456789."); name == "python" || name == "pip" {
		return name
	}
	return c.Program()
}

// launcher returns the call's launcher, and the index of the first word after its name.
func (c Call) launcher() (l launcher, start int, ok bool) {
	if c.Program() == "command" && len(c) > 1 && strings.EqualFold(c[1].Text, "-v") {
		return launcher{}, 0, false
	}
	for _, l := range launchers()[c.Family()] {
		if l.subcommand == "" {
			return l, 1, true
		}
		words := strings.Fields(l.subcommand)
		i := slices.IndexFunc(c, func(w Word) bool { return w.Text == words[len(words)-1] })
		if i > 0 && c.Does(l.subcommand) {
			return l, i + 1, true
		}
	}
	return launcher{}, 0, false
}

// LaunchesUnnamed is true if the call runs another program, unless that is a
// project's tool which is named within the first words.
func (c Call) LaunchesUnnamed(words int) bool {
	l, start, ok := c.launcher()
	return ok && (!l.project || words <= start || c[min(words, len(c))-1].IsOption())
}

// launches is runs for a launcher.
func (c Call) launches(input Call) (calls []Call, texts []string) {
	l, start, ok := c.launcher()
	if !ok {
		return nil, nil
	}
	if c.Program() == "xargs" && len(l.launched(c, start)) > 0 { // without a program it only prints
		c = c.withInput(input)
	}
	for _, reading := range l.launched(c, start) {
		if l.shellText && strings.ContainsAny(reading[0].Text, " \t\n;&|()<>`$'\"\\={*?[") {
			texts = append(texts, reading[0].Text)
		} else {
			calls = append(calls, reading)
		}
	}
	return calls, texts
}

// withInput returns a call of xargs with the words that it reads where it puts them.
func (c Call) withInput(input Call) Call {
	for i := 1; i < len(c)-1 && (c[i].IsOption() || c[i-1].mayTakeValue() && i > 1); i++ {
		if mark, replaces := strings.CutPrefix(c[i].Text, "-I"); replaces {
			rest := c[i+1:]
			if mark == "" {
				mark, rest = rest[0].Text, rest[1:]
			}
			return slices.Concat(c[:i], rest.replacing(cmp.Or(mark, "{}"), input))
		}
	}
	return slices.Concat(c, input)
}

// launchesElsewhere is true if what the call runs may start in another directory.
func (c Call) launchesElsewhere() bool {
	l, start, ok := c.launcher()
	if !ok {
		return c.Program() == "find" && c.HasOption("-execdir", "-okdir")
	}
	own := c
	if readings := l.launched(c, start); len(readings) > 0 {
		own = c[:len(c)-len(readings[len(readings)-1])]
	}
	return l.subcommand != "" || own.HasOption("-C", "-D", "--chdir") || slices.Contains([]string{"su", "chroot"}, c.Program())
}

// launched returns what the call may run. An option may or may not take a
// value, so there can be several readings.
func (l launcher) launched(c Call, start int) (readings []Call) {
	possible, certain := 0, 0 // operands so far
	for i := start; i < len(c) && certain <= l.operands; i++ {
		w, previous := c[i], c[i-1]
		if w.IsOption() || w.Text == "-" {
			continue
		}
		isAssignment := assignment().MatchString(w.Prefix)
		if possible >= l.operands && (!isAssignment || l.shellText) {
			readings = append(readings, c[i:])
		}
		possible++
		mayBeValue := i > start && previous.mayTakeValue() && strings.Trim(previous.Text[1:], l.bare) != ""
		if !mayBeValue && !isAssignment {
			certain++
		}
	}
	return readings
}

var assignment = lazy.Regexp(`^\w+=`)
