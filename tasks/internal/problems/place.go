package problems

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
)

// A place is a file's name and a position, as one line of output gives them.
type place struct {
	before       string // the text up to the end of the name; once resolved, up to its start
	after        string // the text behind the position
	line, column int
	path         string // of the file if it is one of the project's, else ""

	loggedByGoTest bool
}

func (p *place) isOwn() bool { return p != nil && p.path != "" }

// separators stand between a name and a line's number. The first that fits counts.
var separators = [...]string{`", line `, ", line ", ": line ", ":line ", " on line ", " line ", ":[", ":", ": ", " (", "(", " "}

// places yields what has the form of a place in a line, up to four times.
func places(text string) iter.Seq[*place] {
	return func(yield func(*place) bool) {
		for at, count := 1, 0; at < len(text) && count < 4; at++ {
			if !isDigit(text[at]) || !strings.ContainsRune(" :([", rune(text[at-1])) {
				continue
			}
			if p, ok := placeAt(text, at); ok {
				count++
				if !yield(new(p)) {
					return
				}
				at = len(text) - len(p.after)
			}
		}
	}
}

// placeAt reads the place whose line number starts at text[at].
func placeAt(text string, at int) (p place, ok bool) {
	var separator string
	for _, separator = range &separators {
		if strings.HasSuffix(text[:at], separator) {
			break
		}
	}
	p.before = strings.TrimSuffix(text[:at], separator)
	p.line, p.after = cutNumber(text[at:])
	if (separator == " " || separator == ": ") && !strings.HasPrefix(p.after, ":") {
		return p, false
	}
	for _, lead := range [...]string{":", ",", ", column ", ", col "} {
		if rest, found := strings.CutPrefix(p.after, lead); found && rest != "" && isDigit(rest[0]) {
			p.column, p.after = cutNumber(rest)
			break
		}
	}
	if isTime := len(p.after) > 1 && p.after[0] == ':' && isDigit(p.after[1]); isTime && strings.HasSuffix(separator, " ") {
		return p, false // as in "app.js 12:30:45"
	}
	if closing := strings.IndexAny(p.after, ")]"); strings.ContainsAny(separator, "([") {
		// A range, as in "(3,1,3,9)", counts by its start.
		if closing < 0 || strings.Trim(p.after[:closing], "0123456789,") != "" {
			return p, false
		}
		p.after = p.after[closing+1:]
	}
	return p, p.line > 0 && (separator != " " || p.column > 0 || strings.HasPrefix(p.after, "-")) && endsInFileName(p.before)
}

// cutNumber gives 0 for a number that is too large for a position.
func cutNumber(text string) (number int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	if digits := text[:len(text)-len(rest)]; len(digits) < 9 {
		number, _ = strconv.Atoi(digits)
	}
	return number, rest
}

// nameStops cannot be in a name that is taken at its shortest.
const nameStops = " \t\"'`()[]<>:,=|"

// endsInFileName rules out times and addresses: a name has an extension, a
// folder, or is like "Makefile".
func endsInFileName(text string) bool {
	name := text[strings.LastIndexAny(text, nameStops)+1:]
	last := name[strings.LastIndexAny(name, "./")+1:]
	return last != "" && !isDigit(last[0]) && (last != name || strings.HasSuffix(name, "file") && name != "file")
}

// names yields the ways to read the end of text as a file's name, the longest
// first, since a name may hold blanks and brackets, as "app/(shop)/[id].tsx" does.
func names(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		const most = 6
		var starts []int
		for end := len(text); end >= 0 && len(starts) < most; {
			end = strings.LastIndexAny(text[:end], nameStops)
			starts = append(starts, end+1)
			if end >= 0 && strings.ContainsRune(`":|`, rune(text[end])) {
				break
			}
		}
		for _, start := range slices.Backward(starts) {
			if name := text[start:]; name != "" && name[0] != ' ' && !yield(name) {
				return
			}
		}
	}
}

// resolve looks for the file of a place in line i, and takes its name off p.before.
func (f *finder) resolve(p *place, i int) {
	text := p.before
	name := strings.TrimLeft(text, " ")
	if isGoTestLog(text) && !strings.ContainsAny(name, "/ ") {
		p.before, p.path = strings.TrimSuffix(text, name), f.goTestFile(i, name)
		p.loggedByGoTest = p.column == 0
		return
	}
	for name = range names(text) {
		if path, exists := f.files.locate(name); exists {
			p.before, p.path = strings.TrimSuffix(text[:len(text)-len(name)], "file:"), path
			return
		}
	}
	p.before = text[:len(text)-len(name)]
	if p.isLeading() || p.isFrame() {
		p.path = f.files.resolve(inPackageFolder(p.before, name))
	}
}

var qualifiedMethod = lazy.Regexp(`((?:[a-z_]\w*\.)+)[A-Z][\w$]*\.[^.(]+\($`)

// inPackageFolder turns the name in "at shop.Cart.add(Cart.java:12)" into "shop/Cart.java".
func inPackageFolder(before, name string) string {
	if match := qualifiedMethod().FindStringSubmatch(before); match != nil {
		return strings.ReplaceAll(match[1], ".", "/") + name
	}
	return name
}

var listedLine = lazy.Regexp(`^ +(\d{1,8}):(\d{1,8}) +((?:error|warning|✖|⚠) .*)`)

// listedPlace reads "  7:26  error  text", which stands under its file's name.
func listedPlace(text string) *place {
	if trimmed := strings.TrimLeft(text, " "); trimmed == text || trimmed == "" || !isDigit(trimmed[0]) {
		return nil
	}
	match := listedLine().FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	p := &place{after: ": " + match[3]}
	p.line, _ = cutNumber(match[1])
	p.column, _ = cutNumber(match[2])
	if p.line == 0 {
		return nil
	}
	return p
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
