package linelog

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chipd/chipd/tasks/internal/digest"
)

const (
	maxPageBytes = 1 << 20
	maxLast      = 32
	lastWidth    = 1 << 10
)

// A View is an immutable snapshot of a Log, safe for concurrent use. It holds
// no descriptor. Lines whose files go away under it become gaps.
type View struct {
	state func() *state
	memo  *memo
}

// newView calls load once, when the view is first used. The state must be its own.
func newView(load func() *state) View { return View{sync.OnceValue(load), new(memo)} }

// A Line is numbered from the task's first, which is 1.
type Line struct {
	Number int
	Text   string
}

// A Page is a part of the log. Total counts all its lines, and Dropped those of
// them that are no longer stored.
type Page struct {
	Lines          []Line
	Total, Dropped int
}

// Err says why some of what the view has returned so far had gaps, if the cause
// may pass, as when the process is out of descriptors. Lines that are lost for
// good are only gaps.
func (v View) Err() error {
	if err := v.state().unreadable.Load(); err != nil {
		return *err
	}
	return nil
}

// Lines returns how many lines there are, dropped ones included, and how many
// of them can no longer change.
func (v View) Lines() (total, final int) {
	s := v.state()
	return s.lines, s.lines - s.live.count
}

// Read returns up to maxLines lines from number from on, only those that match
// pattern unless it is nil. It stops before 1 MiB of text, but not before the
// first line; and soon after abort is true, with the lines so far.
func (v View) Read(from, maxLines int, pattern *regexp.Regexp, abort func() bool) Page {
	s := v.state()
	page := Page{Total: s.lines, Dropped: s.lines}
	for _, seg := range s.segments {
		page.Dropped -= s.stored(seg)
	}
	size := 0
	for number, line := range s.matches(from, pattern, abort) {
		size += len(line) + 1
		if size > maxPageBytes && len(page.Lines) > 0 {
			break
		}
		page.Lines = append(page.Lines, Line{number, string(line)})
		if len(page.Lines) >= maxLines {
			break
		}
	}
	return page
}

// Match reports whether a line that is new or changed since the cursor matches.
// A pattern can be slower than a flood, so it gives up once abort is true.
func (v View) Match(since Cursor, pattern *regexp.Regexp, abort func() bool) bool {
	for number, line := range v.state().matches(since.lines+1, pattern, abort) {
		if !since.has(number, line) {
			return true
		}
	}
	return false
}

// Tail yields the lines from number from on that start in the last maxBytes of what is stored.
func (v View) Tail(from, maxBytes int) iter.Seq2[int, string] {
	s := v.state()
	start, excess := len(s.segments), -maxBytes
	for ; start > 0 && excess < 0; start-- {
		excess += int(s.segments[start-1].size)
	}
	return func(yield func(int, string) bool) {
		for first, lines := range s.scan(s.segments[start:], from) {
			if seg := s.segments[start]; first <= seg.last() {
				// The lines before from are part of the excess.
				if skip := min(len(lines), excess-(int(seg.size)-len(lines))); skip > 0 {
					skip += bytes.IndexByte(lines[skip-1:], '\n')
					first, lines = first+bytes.Count(lines[:skip], newline), lines[skip:]
				}
			}
			for line := range strings.Lines(string(lines)) {
				if !yield(first, line[:len(line)-1]) {
					return
				}
				first++
			}
		}
	}
}

// Last returns the last n non-blank lines, at most 32, oldest first. Each loses its
// trailing blanks, and its middle past 1 KiB. It does no I/O if the log was open.
func (v View) Last(n int) []string {
	s := v.state()
	n = min(max(n, 0), maxLast)
	if s.open {
		last := lastLines(nil, s.live.text, n)
		return append(lastLines(s.recent, s.buffered, n-len(last)), last...)
	}
	var last []string
	for i := len(s.segments) - 1; i >= 0 && len(last) < n; i-- {
		for _, lines := range s.scan(s.segments[i:i+1], 1) {
			last = append(lastLines(nil, lines, n-len(last)), last...)
		}
	}
	return last
}

// lastLines returns, in a new slice, the last n non-blank lines of earlier
// followed by the whole lines in text.
func lastLines(earlier []string, text []byte, n int) []string {
	var last []string
	var clipped []byte
	for len(text) > 0 && len(last) < n {
		start := bytes.LastIndexByte(text[:len(text)-1], '\n') + 1
		if line := bytes.TrimRight(text[start:], " \t\n"); len(bytes.TrimSpace(line)) > 0 {
			clipped = digest.AppendClipped(clipped[:0], line, lastWidth)
			last = append(last, string(clipped))
		}
		text = text[:start]
	}
	slices.Reverse(last)
	return slices.Concat(earlier[max(0, len(earlier)+len(last)-n):], last)
}
