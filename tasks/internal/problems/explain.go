package problems

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
)

// farthest is how many lines may lie between a place and its message, library frames aside.
const farthest = 80

// explain finds what the output says about the place in line i, if anything.
func (f *finder) explain(i int) {
	l := &f.lines[i]
	switch p := l.place; {
	case p.loggedByGoTest && !f.goTests()[i].failed:
	case failedRecipe().MatchString(l.text):
		f.explainRecipe(i)
	case f.isThrowSite(i):
		f.add(p, i+2, Error, f.nextWords(i+2), reported)
	case p.announces():
		f.explainFromBelow(i)
	case p.isLeading() && bareTypeName().MatchString(p.message()):
		f.explainFromAbove(i, farthest)
	case p.isLeading():
		f.explainLeading(i)
	case f.pointsAtPlainRemark(i):
		f.add(p, i, Error, f.lines[i-1].text, diagnosed)
	case p.isFrame():
		f.explainFromAbove(i, farthest)
	case strings.TrimSpace(p.before) != "":
		f.explainInside(i)
	}
}

// has reports whether the output has line i right next to line i-step.
func (f *finder) has(i, step int) bool {
	return i >= 0 && i < len(f.lines) && f.lines[i].position == f.lines[i-step].position+step
}

// explainRecipe handles "make: *** [Makefile:6: all] Error 1". Only a command
// that could not be run is the fault of that line.
func (f *finder) explainRecipe(i int) {
	l, e := &f.lines[i], lastResort
	if strings.HasSuffix(l.text, " Error 127") || strings.HasSuffix(l.text, " Error 126") {
		e = reported
	}
	f.add(l.place, i, Error, l.text, e)
}

// explainLeading handles "a.c:1:2: error: text" and "a.go:1: text".
func (f *finder) explainLeading(i int) {
	p := f.lines[i].place
	message, severity := p.message(), p.labelBefore()
	if match := label().FindStringSubmatch(message); match != nil {
		if match[3] != "" {
			return
		}
		message, severity = message[len(match[0]):], Error
		if match[2] != "" {
			severity = Warning
		}
	} else if warningWord().MatchString(message) {
		severity = Warning
	}
	e := suggested
	switch {
	case f.files.hasLine(p.path, p.line, unquoted(p.message())):
		return // the output of a search, or the line that bash quotes after a syntax error
	case severity != "" || p.column > 0 || p.loggedByGoTest:
		e = diagnosed
	case indentOf(p.before) >= 4:
		f.explainFromAbove(i, farthest) // the message is the function of a frame
		return
	case failureWord().MatchString(message):
		e = reported
	}
	if !strings.Contains(message, " ") && (message == "" || message[0] == '[') {
		message += " " + f.nextWords(i)
	}
	f.add(p, i, cmp.Or(severity, Error), message, e)
}

func unquoted(text string) string {
	if strings.HasPrefix(text, "`") && strings.HasSuffix(text, "'") {
		return text[1 : len(text)-1]
	}
	return text
}

// explainInside handles a place inside a sentence, as in "panicked at a.rs:1:2:".
func (f *finder) explainInside(i int) {
	l := &f.lines[i]
	severity := headlineSeverity(l.text)
	switch {
	case unrelated().MatchString(l.text) || isSource(l.text):
	case severity != "":
		message := l.text
		if strings.HasSuffix(message, ":") || l.place.after == "" || l.place.after[0] == '-' {
			message += " " + f.nextWords(i)
		}
		f.add(l.place, i, severity, message, reported)
	case strings.HasSuffix(l.place.before, " at ") && l.place.after == ".":
		f.add(l.place, i, Error, strings.TrimSuffix(l.place.before, " at "), suggested) // as Perl dies
	default:
		f.explainFromAbove(i, 1)
	}
}

// explainFromAbove gives a frame the headline above it, if no frame of the project's is nearer to that.
func (f *finder) explainFromAbove(i, reach int) {
	for j := i - 1; f.has(j, -1) && reach > 0 && i-j < 4*farthest; j-- {
		l := &f.lines[j]
		switch {
		case l.place.isOwn(), unrelated().MatchString(l.text), f.isSkippedTest(j):
			return
		case l.place != nil && l.place.isFrame() && !l.place.isLeading():
			continue
		case !isSource(l.text) && headlineSeverity(l.text) != "":
			f.addTraced(i, j)
			return
		}
		reach--
	}
}

func (f *finder) addTraced(frame, headline int) {
	severity := headlineSeverity(f.lines[headline].text)
	// Of pytest's explanation, the first line is the headline.
	for strings.HasPrefix(f.lines[headline].text, "E  ") && f.has(headline-1, -1) && strings.HasPrefix(f.lines[headline-1].text, "E") {
		headline--
	}
	if !f.has(headline-1, -1) || !loggedByTest().MatchString(f.lines[headline-1].text) {
		f.add(f.lines[frame].place, frame, severity, f.headline(headline), reported)
	}
}

// isSkippedTest reports whether line i is an item in a list of tests that did not run.
func (f *finder) isSkippedTest(i int) bool {
	if !numberedTest().MatchString(f.lines[i].text) {
		return false
	}
	for j := i; j >= max(0, i-4*farthest); j-- {
		if strings.HasPrefix(strings.TrimLeft(f.lines[j].text, " "), "1) ") {
			return slices.ContainsFunc(f.lines[max(0, j-2):j+1], func(l line) bool { return skippedHeading().MatchString(l.text) })
		}
	}
	return false
}

// headline returns line i, and the next one too if this only says which test failed.
func (f *finder) headline(i int) string {
	text := strings.TrimPrefix(strings.TrimLeft(f.lines[i].text, " \t│#"), "E  ")
	switch next := f.nextWords(i); {
	case next == "":
		return text
	case strings.HasSuffix(text, ":"):
		return text + " " + next
	case failedTest().MatchString(text) && !strings.HasSuffix(text, "."):
		return text + ": " + next
	}
	return text
}

// nextWords returns the next line that says something, if it is near and no place.
func (f *finder) nextWords(i int) string {
	for j := i + 1; f.has(j, +1) && j <= i+3 && f.lines[j].place == nil; j++ {
		if text := f.lines[j].text; hasWords(text) && !isSource(text) {
			return strings.TrimLeft(text, " \t│")
		}
	}
	return ""
}

// isThrowSite recognises a bare place above a line of source and a caret, as Node.js prints.
func (f *finder) isThrowSite(i int) bool {
	p := f.lines[i].place
	return p.after == "" && leadingStart().MatchString(p.before) && i+2 < len(f.lines) && caretLine().MatchString(f.lines[i+2].text)
}

// pointsAtPlainRemark recognises " --> a.py:1:8" under a message that has no label, as linters print.
func (f *finder) pointsAtPlainRemark(i int) bool {
	if strings.TrimSpace(f.lines[i].place.before) != "-->" || !f.has(i-1, -1) {
		return false
	}
	above := f.lines[i-1].text
	return indentOf(above) == 0 && hasWords(above) && !label().MatchString(above) && headlineSeverity(above) == ""
}

var pointedRemark = lazy.Regexp(`^( *)\^[-^]* (\w+) \((\w+)\): (.*)`)

// explainFromBelow gives a place the headline below it, if no place of the project's is nearer to that.
func (f *finder) explainFromBelow(i int) {
	from := &f.lines[i]
	if f.explainPointed(i) {
		return
	}
	traceback := strings.HasSuffix(from.place.before, `File "`) && strings.Contains(from.place.after, ", in ")
	margin := strings.Index(from.text, `File "`)
	for j, reach := i+1, farthest; f.has(j, +1) && reach > 0 && j-i < 4*farthest; j++ {
		l := &f.lines[j]
		severity := headlineSeverity(l.text)
		switch {
		case l.place.isOwn() && (l.place.announces() || l.place.isLeading()):
			return
		case traceback && (len(l.text) <= margin || l.text[max(0, margin-1)] == ' '):
			// The frames and their source are indented, and the exception is not.
		case traceback:
			f.add(from.place, j, Error, l.text[max(0, margin-2):], reported)
			return
		case l.place != nil && l.place.isLeading() && label().MatchString(l.place.message()):
			f.add(from.place, j, cmp.Or(headlineSeverity(l.place.message()), Error), l.place.message(), reported)
			return
		case severity != "" && indentOf(l.text) == 0 && l.place == nil && !isSource(l.text) && !strings.HasPrefix(l.text, ">"):
			f.add(from.place, j, severity, f.headline(j), reported)
			return
		default:
			reach--
		}
	}
}

// explainPointed handles remarks that point into a quoted line, as in "  ^-- SC2086 (info): text".
func (f *finder) explainPointed(i int) (found bool) {
	for j := i + 2; f.has(j, +1); j++ {
		match := pointedRemark().FindStringSubmatch(f.lines[j].text)
		if match == nil {
			break
		}
		p, severity := *f.lines[i].place, Warning
		p.column, found = len(match[1])+1, true
		if match[3] == string(Error) {
			severity = Error
		}
		f.add(&p, j, severity, match[2]+": "+match[4], diagnosed)
	}
	return found
}
