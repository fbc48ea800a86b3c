package digest

import (
	"bytes"
	"slices"
)

const (
	maxHeadings  = 2048 // of one kind; no budget but the largest could show more
	headingWidth = 200
	// openingLines is how soon the output of a failed command must have a heading to count as a listing.
	openingLines = 5
)

// An outline gathers the lines that name the parts of a listing, from a stream of
// lines. The zero value is ready.
type outline struct {
	changes  []Chunk // the files of a diff
	branches []Chunk // the top entries of a tree
	sections []Chunk // commits, the roots of trees, and the titles that head and ls -R print
	matches  []Chunk // the first match in each file of a search
	folders  []Chunk // in a list of paths, the first path in each of its top folders

	lines, pathLines int // all that were seen, and those that start with a path
	previous, path   []byte
	depth            int  // where the paths part: the number of components that all share
	namesDiffs       bool // each file's changes start with a "diff" line
	inCommit         bool // between a commit's first line and its subject
}

// add takes whole lines, of which the first has the given number. It does not keep them.
func (o *outline) add(number int, lines []byte) {
	for line := range bytes.Lines(lines) {
		line = line[:len(line)-1]
		o.addLine(number, line)
		o.previous = line
		o.lines++
		number++
	}
	o.previous = bytes.Clone(o.previous[:min(len(o.previous), headingWidth+1)])
}

func (o *outline) addLine(number int, line []byte) {
	switch {
	case o.inCommit:
		o.inCommit = len(line) == 0 || line[0] != ' ' && bytes.Contains(line, []byte(": "))
		note(&o.sections, number, line)
	case startsWith(line, "diff -", "Index: "):
		o.namesDiffs = true
		note(&o.changes, number, line)
	case startsWith(line, "Only in "), !o.namesDiffs && startsWith(line, "+++ ") && startsWith(o.previous, "--- "):
		note(&o.changes, number, line)
	case isTopBranch(line):
		note(&o.branches, number, line)
		if isWord(byteAt(o.previous, 0)) {
			note(&o.sections, number-1, o.previous)
		}
	case isCommit(line):
		o.inCommit = true
		note(&o.sections, number, line)
	case isTitle(line) && len(o.previous) == 0:
		note(&o.sections, number, line)
	case isNumberedMatch(line):
		o.pathLines++
		if path := leadingPath(o.previous); len(path) > 0 && len(path) == len(o.previous) { // as ripgrep prints it
			note(&o.matches, number-1, path)
		}
	default:
		o.addPath(number, line)
	}
}

func (o *outline) addPath(number int, line []byte) {
	path := leadingPath(line)
	if len(path) == 0 {
		if len(o.path) > 0 && (bytes.HasPrefix(line, o.path) || string(line) == "--") { // the context of a match
			o.pathLines++
		}
		return
	}
	o.pathLines++
	if bytes.Equal(path, o.path) {
		return
	}
	if len(path) < len(line) {
		note(&o.matches, number, line)
	}
	switch shared := sharedComponents(o.path, path); {
	case len(o.path) == 0:
		o.depth = len(path)
	case shared < o.depth:
		o.depth, o.folders = shared, o.folders[:0]
		fallthrough
	case shared == o.depth:
		note(&o.folders, number, line)
	}
	o.path = append(o.path[:0], path...)
}

func note(headings *[]Chunk, number int, line []byte) {
	if len(*headings) <= maxHeadings {
		*headings = append(*headings, Chunk{number, string(append(AppendClipped(nil, line, headingWidth), '\n'))})
	}
}

// kinds returns the sets of headings that were found and are whole, the most needed first.
func (o *outline) kinds() [][]Chunk {
	kinds := [][]Chunk{o.changes, o.branches, o.sections}
	if o.pathLines*2 > o.lines {
		kinds = append(kinds, o.matches, o.folders)
	}
	return slices.DeleteFunc(kinds, func(kind []Chunk) bool { return len(kind) == 0 || len(kind) > maxHeadings })
}

// opening returns the sets of headings of a diff or a tree that starts with the line of this number.
func (o *outline) opening(first int) [][]Chunk {
	return slices.DeleteFunc([][]Chunk{o.changes, o.branches}, func(kind []Chunk) bool {
		return len(kind) == 0 || len(kind) > maxHeadings || kind[0].First-first >= openingLines
	})
}

func startsWith(line []byte, starts ...string) bool {
	for _, start := range starts {
		if len(line) >= len(start) && string(line[:len(start)]) == start {
			return true
		}
	}
	return false
}

// isTopBranch recognises the outermost entries of the trees that tree and package managers draw.
func isTopBranch(line []byte) bool {
	line = bytes.TrimPrefix(line, []byte("[INFO] "))
	isDrawn := startsWith(line, "├─", "└─", "+--", "`--", "|--", `\--`, "+- ", `\- `)
	return isDrawn && slices.ContainsFunc(line, isLetter) // unlike the border of a table
}

func isCommit(line []byte) bool {
	hash, ok := bytes.CutPrefix(line, []byte("commit "))
	return ok && len(hash)-len(bytes.TrimLeft(hash, "0123456789abcdef")) >= 7
}

func isTitle(line []byte) bool {
	return startsWith(line, "==> ") && bytes.HasSuffix(line, []byte(" <==")) ||
		byteAt(line, len(line)-1) == ':' && len(leadingPath(line)) == len(line)-1 && len(line) > 1
}

// isNumberedMatch recognises "12:text" and "13-text", but not a time or a date.
func isNumberedMatch(line []byte) bool {
	end := skipDigits(line, 0)
	return end > 0 && (byteAt(line, end) == ':' || byteAt(line, end) == '-') && !isDigit(byteAt(line, end+1))
}

// leadingPath returns the path that a line is, or has before its first colon. It is empty if there is none.
func leadingPath(line []byte) []byte {
	end := 0
	for end < len(line) && line[end] > ' ' && line[end] != ':' && line[end] != '"' && line[end] != '=' {
		end++
	}
	path := line[:end]
	isEnded := end == len(line) || line[end] == ':' && !startsWith(line[end:], "://")
	if isEnded && bytes.ContainsAny(path, "./") && slices.ContainsFunc(path, isLetter) {
		return path
	}
	return nil
}

// sharedComponents counts the folders that two paths start with alike.
func sharedComponents(a, b []byte) (n int) {
	i := 0
	for ; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			n++
		}
	}
	if i == len(a) && byteAt(b, i) == '/' || i == len(b) && byteAt(a, i) == '/' {
		n++
	}
	return n
}
