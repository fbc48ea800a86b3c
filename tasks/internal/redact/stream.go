package redact

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// Whether a secret is anchored at a position depends on at most lookbehind bytes
// before it and lookahead bytes of its own line, and the secret lies within those
// and in that line. A position is decided only once they are in, which is why
// splitting the stream changes nothing.
const (
	lookbehind = 80
	lookahead  = 16<<10 - lookbehind - utf8.UTFMax
)

// A span is a range of bytes to mask.
type span struct{ start, end int }

// A finding is a matcher's answer, relative to the text it was given, so it has
// a negative start if the secret begins before that. The zero value says that there is no secret.
type finding struct {
	span
	open bool // the text ends too early to tell whether a secret begins at start
}

func found(start, end int) finding { return finding{span: span{start, end}} }
func openAt(start int) finding     { return finding{span: span{start: start}, open: true} }

// A stream is the state of masking one text. Its offsets point into buf.
type stream struct {
	buf       []byte // at most three times lookahead
	decided   int    // no further secret is anchored before it
	pos       int    // all before it is written
	spans     []span // sorted and apart; one that starts before pos has its mask written
	shapeFrom int    // the end of the latest shape, inside which no other is sought
	key       keyBlock
	hasMasked bool
}

// feed takes in text and appends all that can be decided to dst.
func (s *stream) feed(dst, text []byte, known *secrets) []byte {
	for len(text) > 0 {
		chunk := text[:min(len(text), lookahead)]
		text = text[len(chunk):]
		s.buf = append(s.buf, chunk...)

		if end := lastLineEnd(chunk); end > 0 {
			end += len(s.buf) - len(chunk)
			s.find(end, known)
			dst = s.render(dst, end)
		}
		if to := len(s.buf) - lookahead; to > s.decided {
			s.find(to, known)
			dst = s.render(dst, max(charStart(s.buf, max(to-lookbehind, 0)), s.pos))
		}
		s.compact()
	}
	return dst
}

// flush appends all that is left to dst, which ends the stream.
func (s *stream) flush(dst []byte, known *secrets) []byte {
	s.find(len(s.buf), known)
	return s.render(dst, len(s.buf))
}

// lastLineEnd returns the position after the last newline, or 0.
func lastLineEnd(text []byte) int {
	// IndexByte is vectorised and LastIndexByte is not, which tells on endless lines.
	if bytes.IndexByte(text, '\n') < 0 {
		return 0
	}
	return bytes.LastIndexByte(text, '\n') + 1
}

// find records the secrets that are anchored between decided and to. It returns
// where the first one may begin that is still open at the end of buf, else to.
func (s *stream) find(to int, known *secrets) int {
	certain := to
	note := func(p int, f finding) {
		if f.open {
			certain = min(certain, p+f.start)
		} else if f.start < f.end {
			s.cover(span{p + f.start, charStart(s.buf, p+f.end)}) // a limit may have cut a character
		}
	}
	for p := s.decided; p < to; p++ {
		if !s.key.open() {
			p = known.filter.next(s.buf, p, to)
		}
		if p >= to {
			break
		}
		before, text := s.buf[max(p-lookbehind, 0):p], s.buf[p:min(p+lookahead, len(s.buf))]
		if s.key.open() && s.buf[p-1] == '\n' {
			note(p, s.key.line(text))
		}
		kinds := known.filter.kinds(text)
		if kinds&knownValue != 0 {
			note(p, known.match(before, text))
		}
		if kinds&knownRemnant != 0 {
			note(p, known.remnants.match(before, text))
		}
		if kinds&knownShape != 0 && p >= s.shapeFrom {
			f := s.matchShape(before, text)
			s.shapeFrom = p + f.end
			note(p, f)
		}
	}
	s.decided = to
	return max(certain, s.pos)
}

func (s *stream) matchShape(before, text []byte) finding {
	if hasPrefix(text, keyAnchor) {
		return s.key.begin(text)
	}
	return builtin().match(before, text)
}

// cover adds a span, merging it with those that it overlaps or touches.
func (s *stream) cover(c span) {
	j := len(s.spans)
	for j > 0 && s.spans[j-1].start > c.end {
		j--
	}
	i := j
	for ; i > 0 && s.spans[i-1].end >= c.start; i-- {
		c = span{min(c.start, s.spans[i-1].start), max(c.end, s.spans[i-1].end)}
	}
	s.spans = slices.Replace(s.spans, i, j, c)
}

// render appends the text between pos and to, masked, and moves pos there.
func (s *stream) render(dst []byte, to int) []byte {
	p, done := s.pos, 0
	for _, c := range s.spans {
		if c.start >= to {
			break
		}
		if c.start >= s.pos {
			dst, s.hasMasked = append(append(dst, s.buf[p:c.start]...), Mask...), true
		}
		p = min(c.end, to)
		// A span that ends just at to stays, so that the next may merge with it.
		if c.end < to {
			done++
		}
	}
	s.spans = slices.Delete(s.spans, 0, done)
	s.pos = to
	return append(dst, s.buf[p:to]...)
}

// compact drops written text once that frees at least as much as it moves.
func (s *stream) compact() {
	n := s.pos - lookbehind
	if n < len(s.buf)-s.pos {
		return
	}
	s.buf = s.buf[:copy(s.buf, s.buf[n:])]
	s.pos -= n
	s.decided -= n
	s.shapeFrom = max(s.shapeFrom-n, 0)
	for i, c := range s.spans {
		s.spans[i] = span{max(c.start-n, 0), c.end - n}
	}
}
