package linelog

import (
	"bytes"
	"sync"

	"github.com/chipd/chipd/tasks/internal/digest"
)

// A digest of a whole log reads this much at each end, and trusts the index between.
const (
	readAtStart = 1 << 20
	readAtEnd   = 3 << 19
)

// A Digest is text fitted into a budget.
type Digest struct {
	Text         string
	OmittedLines int   // what the marked gaps hold
	TotalBytes   int64 // of the undigested text asked for
	Cut          bool  // anything was left out, also inside a line
}

// A memo is the excerpt that a view made last, which serves other budgets too.
type memo struct {
	mu      sync.Mutex
	since   Cursor
	reach   int
	excerpt *digest.Excerpt
}

// Digest returns the lines that are new or changed since the cursor, in at most
// maxBytes (128 to 1 MiB). Text that fits comes whole, without a final "\n".
// Further calls on one View with the same cursor reuse most of the work.
func (v View) Digest(since Cursor, maxBytes int) Digest {
	s, m := v.state(), v.memo
	m.mu.Lock()
	defer m.mu.Unlock()
	if reach := digest.Reach(maxBytes); m.reach != reach || m.since != since {
		m.since, m.reach, m.excerpt = since, reach, s.excerpt(since, reach)
	}
	result := m.excerpt.Digest(maxBytes)
	total := max(0, s.bytes-since.bytes-m.excerpt.SkippedBytes()-1)
	return Digest{result.Text, result.OmittedLines, total, result.Cut || total > int64(len(result.Text))}
}

func (s *state) excerpt(since Cursor, reach int) *digest.Excerpt {
	c := digest.NewCollector(since.lines+1, s.lines, reach)
	segments := s.segments
	// The index passes over failures that it has seen before, so it cannot stand
	// in for the lines after a cursor.
	if since.lines == 0 {
		segments = ends(segments)
	}
	for first, lines := range s.scan(segments, since.lines+1) {
		for ; first <= since.last() && len(lines) > 0; first++ {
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
	return c.Excerpt(s.failures)
}

// ends returns the segments that hold the first readAtStart and the last readAtEnd bytes.
func ends(segments []segment) []segment {
	from, to := 0, len(segments)
	for size := int64(0); from < to && size < readAtStart; from++ {
		size += segments[from].size
	}
	for size := int64(0); from < to && size < readAtEnd; to-- {
		size += segments[to-1].size
	}
	return append(segments[:from:from], segments[to:]...)
}
