package tasks

import (
	"cmp"
	"context"
	"regexp"
)

// Line is a numbered line of a task's output.
type Line struct {
	Number int
	Text   string
}

// Page is a part of a task's log.
type Page struct {
	Lines    []Line
	Total    int // all lines, dropped ones included
	Dropped  int
	Final    int  // how many of them, from the first, can never change
	OpenLine bool // the last of them has not been ended
}

// Search returns up to maxLines lines, and at most 1 MiB, from the line with the
// number on. A pattern keeps matching lines only. Reading changes nothing. It
// fails with the context, or if the log cannot be read just now.
func (t *Task) Search(ctx context.Context, from, maxLines int, pattern *regexp.Regexp) (Page, error) {
	view, openLine := t.output.viewWithOpenLine()
	read := view.Read(from, maxLines, pattern, func() bool { return ctx.Err() != nil })
	_, final := view.Lines()
	page := Page{Lines: make([]Line, len(read.Lines)), Total: read.Total, Dropped: read.Dropped, Final: final, OpenLine: openLine}
	for i, line := range read.Lines {
		page.Lines[i] = Line(line)
	}
	return page, cmp.Or(ctx.Err(), errUnreadable(view.Err()))
}

// Page is Search to the end, where what cannot be read counts as dropped.
func (t *Task) Page(from, maxLines int, pattern *regexp.Regexp) Page {
	page, _ := t.Search(context.Background(), from, maxLines, pattern)
	return page
}
