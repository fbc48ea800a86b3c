package linelog

import (
	"bytes"
	"io"
	"iter"
	"regexp"
	"unicode/utf8"
)

// abortBytes is how much text a pattern is tried on between two asks whether to
// give up. The largest pattern that is let in takes about a second for it.
const abortBytes = 1 << 10

// matches yields the lines from number from on that match the pattern, or all
// if it is nil. It ends early once abort is true.
func (s *state) matches(from int, pattern *regexp.Regexp, abort func() bool) iter.Seq2[int, []byte] {
	search := search{pattern: pattern, abort: abort, clues: cluesOf(pattern)}
	return func(yield func(int, []byte) bool) {
		for first, lines := range s.scan(s.segments, from) {
			if abort() {
				return
			}
			for number, line := range search.clues.suspects(first, lines) {
				matched := search.match(line)
				if search.aborted || matched && !yield(number, line) {
					return
				}
			}
		}
	}
}

// A search tries one pattern on many lines.
type search struct {
	pattern *regexp.Regexp
	clues   *clues
	abort   func() bool
	tried   int // bytes since abort was last asked
	aborted bool
}

// match also tries the line as a person sees it, without the blanks at its end.
func (s *search) match(line []byte) bool {
	seen := bytes.TrimRight(line, " \t")
	return s.try(line) || len(seen) < len(line) && s.try(seen)
}

func (s *search) try(line []byte) bool {
	switch {
	case s.pattern == nil:
		return true
	case len(line) > abortBytes:
		return s.pattern.MatchReader(&abortableReader{s, line})
	default:
		s.count(len(line) + 1)
		return s.pattern.Match(line)
	}
}

func (s *search) count(bytes int) {
	s.tried += bytes
	if s.tried >= abortBytes {
		s.tried = 0
		s.aborted = s.abort()
	}
}

// An abortableReader ends a long line early when its search is aborted.
type abortableReader struct {
	search *search
	rest   []byte
}

func (r *abortableReader) ReadRune() (char rune, size int, err error) {
	if len(r.rest) == 0 || r.search.aborted {
		return 0, 0, io.EOF
	}
	char, size = utf8.DecodeRune(r.rest)
	r.rest = r.rest[size:]
	r.search.count(size)
	return char, size, nil
}
