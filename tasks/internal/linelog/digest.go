package linelog

import (
	"bytes"
	"iter"
	"sync"

	"github.com/chipd/chipd/tasks/internal/digest"
)

// endBytes is how much a digest reads at each end of what the index covers. It
// is more than a line, so that a huge line does not hide its neighbours.
const endBytes = maxLineBytes + 64<<10

// maxListingBytes is the longest text that is read through for its headings.
const maxListingBytes = 16 << 20

// A Digest is text fitted into a budget.
type Digest struct {
	Text         string
	OmittedLines int   // what the marked gaps hold
	TotalBytes   int64 // of the undigested text asked for
	Cut          bool  // anything was left out, also inside a line
}

// A scope says what an excerpt covers.
type scope struct {
	since    Cursor
	reach    int
	endsOnly bool // the failures between the ends are not looked for
}

// A memo is the excerpt that a view made last, which serves other budgets too.
type memo struct {
	mu      sync.Mutex
	scope   scope
	excerpt *digest.Excerpt
}

// Digest returns the lines that are new or changed since the cursor, in at most
// maxBytes (128 to 1 MiB). Text that fits comes whole, without a final "\n".
// Further calls on one View with the same cursor reuse most of the work.
func (v View) Digest(since Cursor, maxBytes int) Digest {
	return v.fit(scope{since: since}, maxBytes, (*digest.Excerpt).Digest)
}

// Ends is like Digest for a command that has succeeded, and leaves out only the middle, but for the
// headings of a listing.
func (v View) Ends(since Cursor, maxBytes int) Digest {
	return v.fit(scope{since: since, endsOnly: true}, maxBytes, (*digest.Excerpt).Ends)
}

// Notable yields what digests are made from: 384 KiB at each end, and the
// failures between them with the lines around them.
func (v View) Notable() iter.Seq2[int, string] {
	return v.state().excerpt(scope{reach: digest.Reach(0, 0)}).Lines()
}

func (v View) fit(want scope, maxBytes int, choose func(*digest.Excerpt, int) digest.Result) Digest {
	s, m := v.state(), v.memo
	m.mu.Lock()
	defer m.mu.Unlock()
	unread := s.bytes - want.since.bytes
	want.reach = digest.Reach(maxBytes, unread)
	if m.scope != want {
		m.scope, m.excerpt = want, s.excerpt(want)
	}
	result := choose(m.excerpt, maxBytes)
	total := max(0, unread-m.excerpt.SkippedBytes()-1)
	return Digest{result.Text, result.OmittedLines, total, result.Cut || total > int64(len(result.Text))}
}

func (s *state) excerpt(want scope) *digest.Excerpt {
	since, indexed := want.since, s.indexed
	switch {
	case want.endsOnly:
		indexed = s.lines
	case since.lines > 0:
		// The index passes over failures that it has seen before, so it cannot stand
		// in for the lines after a cursor.
		indexed = 0
	}
	c := digest.NewCollector(digest.Range{First: since.lines + 1, Last: s.lines, Indexed: indexed}, want.reach)
	from, to := middle(s.segments, since.lines+1, indexed)
	s.collect(c, s.segments[:from], since)
	if c.IsListing() && s.bytes-since.bytes <= maxListingBytes {
		to = from
	}
	s.collect(c, s.segments[to:], since)
	return c.Excerpt(s.failures)
}

// collect gives the collector the lines of the segments that are new or changed since the cursor.
func (s *state) collect(c *digest.Collector, segments []segment, since Cursor) {
	for first, lines := range s.scan(segments, since.lines+1) {
		for ; first <= since.Last() && len(lines) > 0; first++ {
			size := bytes.IndexByte(lines, '\n') + 1
			if since.has(first, lines[:size-1]) {
				c.Skip(first, size)
			} else {
				c.Add(first, lines[:size])
			}
			lines = lines[size:]
		}
		if len(lines) > 0 {
			c.Add(first, lines)
		}
	}
}

// middle returns the range of the segments that are far from both line number first
// and the end, and hold no line after number indexed.
func middle(segments []segment, first, indexed int) (from, to int) {
	to = len(segments)
	for from < to && segments[from].first < first {
		from++
	}
	for size := int64(0); from < to && size < endBytes; from++ {
		size += segments[from].size
	}
	for size := int64(0); from < to && (size < endBytes || segments[to-1].last() > indexed); to-- {
		size += segments[to-1].size
	}
	return from, to
}
