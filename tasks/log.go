package tasks

import "regexp"

// Line is a numbered line of a task's output.
type Line struct {
	Number int
	Text   string
}

// Page is a part of a task's log.
type Page struct {
	Lines   []Line
	Total   int // all lines, dropped ones included
	Dropped int
}

// Page returns up to maxLines lines, and at most 1 MiB, from the line with the
// number on. A pattern keeps matching lines only. Reading changes nothing.
func (t *Task) Page(from, maxLines int, pattern *regexp.Regexp) Page {
	read := t.output.view().Read(from, maxLines, pattern)
	page := Page{Lines: make([]Line, len(read.Lines)), Total: read.Total, Dropped: read.Dropped}
	for i, line := range read.Lines {
		page.Lines[i] = Line(line)
	}
	return page
}
