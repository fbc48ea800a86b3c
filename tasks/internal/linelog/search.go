package linelog

import (
	"bytes"
	"io"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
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
			if !search.mayMatch(lines) {
				continue
			}
			for number, line := range numbered(first, lines) {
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
	clues   []clue // every match holds one of them; none if that is not known
	abort   func() bool
	tried   int // bytes since abort was last asked
	aborted bool
}

func (s *search) mayMatch(text []byte) bool {
	return len(s.clues) == 0 || slices.ContainsFunc(s.clues, func(c clue) bool { return c.foundIn(text) })
}

func (s *search) match(line []byte) bool {
	switch {
	case s.pattern == nil:
		return true
	case !s.mayMatch(line):
		return false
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

// A clue is a literal part of a pattern, which is far quicker to look for.
type clue struct {
	text    []byte
	anyCase *regexp.Regexp // nil if case counts
}

func (c clue) foundIn(text []byte) bool {
	if c.anyCase != nil {
		return c.anyCase.Match(text)
	}
	return bytes.Contains(text, c.text)
}

// maxClues bounds the looks at each line, and maxClueRunes the cost of one.
const maxClues, maxClueRunes = 16, 32

func cluesOf(pattern *regexp.Regexp) (clues []clue) {
	if pattern == nil {
		return nil
	}
	tree, err := syntax.Parse(pattern.String(), syntax.Perl)
	if err != nil {
		return nil
	}
	for _, literal := range requiredLiterals(tree) {
		text := string(literal.Rune[:min(len(literal.Rune), maxClueRunes)])
		c := clue{text: []byte(text)}
		if literal.Flags&syntax.FoldCase != 0 {
			c.anyCase = regexp.MustCompile("(?i)" + regexp.QuoteMeta(text))
		}
		clues = append(clues, c)
	}
	return clues
}

// requiredLiterals returns literals of which every match holds at least one.
func requiredLiterals(tree *syntax.Regexp) (literals []*syntax.Regexp) {
	switch {
	case tree.Op == syntax.OpLiteral:
		return []*syntax.Regexp{tree}
	case tree.Op == syntax.OpCapture, tree.Op == syntax.OpPlus, tree.Op == syntax.OpRepeat && tree.Min > 0:
		return requiredLiterals(tree.Sub[0])
	case tree.Op == syntax.OpConcat:
		for _, part := range tree.Sub {
			if own := requiredLiterals(part); shortest(own) > shortest(literals) {
				literals = own
			}
		}
	case tree.Op == syntax.OpAlternate:
		for _, choice := range tree.Sub {
			own := requiredLiterals(choice)
			if len(own) == 0 || len(literals)+len(own) > maxClues {
				return nil
			}
			literals = append(literals, own...)
		}
	}
	return literals
}

func shortest(literals []*syntax.Regexp) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b *syntax.Regexp) int { return len(a.Rune) - len(b.Rune) }).Rune)
}
