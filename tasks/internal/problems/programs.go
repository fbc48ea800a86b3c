package problems

import (
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
)

const (
	// maxPrograms is how many labels are told apart. A line with a further one counts as unlabelled.
	maxPrograms = 64
	// labelSample is how many lines at the end decide whether most have a label.
	labelSample = 40
)

var (
	// runnerLabel is what a runner of several programs puts before their lines: "[0] ", "web-1 | ", "web:dev: ", "apps/web dev: ".
	runnerLabel = lazy.Regexp(`^(?:\[(\d\d?|[A-Za-z@][\w@/:. -]*)\]|(?:[\d:]{8} )?([A-Za-z][\w.-]*) +\||([\w@/.-]+[: ][A-Za-z][\w:-]*):)(?: |$)`)
	logLevel    = lazy.Regexp(`(?i)^(?:trace|debug|info|notice|warn|warning|error|fatal) *$`)
)

// cutLabel returns the name of the program in a line's label, or "", and the text behind it.
func cutLabel(text string) (name, rest string) {
	match := runnerLabel().FindStringSubmatch(text[:min(len(text), maxMarkBytes)])
	if match == nil || logLevel().MatchString(match[1]) {
		return "", text
	}
	return match[1] + match[2] + match[3], text[len(match[0]):]
}

// isLabelled reports whether a runner, such as concurrently, has labelled the lines. A
// program's own log can look alike, but labels no empty line and has one watcher at most.
func isLabelled(lines []Line) bool {
	sample, labelled := lines[max(len(lines)-labelSample, 0):], 0
	for _, l := range sample {
		if name, _ := cutLabel(l.Text); name != "" {
			labelled++
		}
	}
	watcher := ""
	return labelled*2 > len(sample) && slices.ContainsFunc(lines, func(l Line) bool {
		name, rest := cutLabel(l.Text)
		if name == "" || rest == "" {
			return name != ""
		}
		if name == watcher || !mayMarkRun(rest) || !runEnd().MatchString(rest) {
			return false
		}
		another := watcher != ""
		watcher = name
		return another
	})
}

// A part is what one program has printed, without its labels.
type part struct {
	name    string
	lines   []Line
	cleared int // the number of the line before it last cleared the screen
}

// byProgram sorts labelled lines into parts. A line without a label goes with the one before it.
func byProgram(lines []Line) (parts []part) {
	current := -1
	for i, l := range lines {
		name, rest := cutLabel(l.Text)
		known := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		switch {
		case current < 0 || name != "" && known < 0 && len(parts) < maxPrograms:
			current, parts = len(parts), append(parts, part{name: name})
		case name != "" && known >= 0:
			current = known
		default:
			rest = l.Text
			// The runner prints the label first, so a program that clears the screen leaves it behind.
			if last := parts[current].lines[len(parts[current].lines)-1]; last.label != "" && last.Text == "" {
				parts[current].cleared = last.Number
			}
		}
		p := &parts[current]
		l.label, l.Text, l.others = l.label+strings.TrimSuffix(l.Text, rest), rest, l.others+i-len(p.lines)
		p.lines = append(p.lines, l)
	}
	return parts
}

// untangled returns the lines of one program after those of another, if a runner has mixed them.
func untangled(lines []Line) []Line {
	if !isLabelled(lines) {
		return lines
	}
	sorted := make([]Line, 0, len(lines))
	for _, p := range byProgram(lines) {
		sorted = append(sorted, p.lines...)
	}
	return sorted
}
