package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minValue     = 8    // characters of a variable's value
	minPrefix    = 4    // characters that say enough about a secret to be hidden
	maxPiece     = 1024 // bytes
	maxTyped     = 1024 // pieces
	maxVariables = 4096 // pieces
)

// A piece is a line of a known secret, or a part of a long line.
type piece struct {
	text string
	word bool // too short or too common to be masked inside other words
}

// secrets are the known values of one Masker.
type secrets struct {
	variables []piece
	typed     []piece // oldest first

	filter   filter             // passes the shapes too
	byGram   map[uint32][]piece // by their first three bytes
	tiny     []piece            // those with fewer
	remnants remnants
}

func (s *secrets) addVariable(value string) {
	for _, text := range cutIntoPieces(value) {
		n := utf8.RuneCountInString(text)
		p := piece{text, n < minValue || isWord([]byte(text))}
		if n >= minPrefix && len(s.variables) < maxVariables && !slices.Contains(s.byGram[gram(text)], p) {
			s.variables = append(s.variables, p)
			s.index(p)
		}
	}
}

func (s *secrets) addTyped(input string) {
	texts := cutIntoPieces(input)
	for _, text := range texts[max(len(texts)-maxTyped, 0):] {
		p := piece{text, utf8.RuneCountInString(text) < minPrefix}
		s.typed = append(slices.DeleteFunc(s.typed, func(old piece) bool { return old == p }), p)
	}
	s.typed = slices.Delete(s.typed, 0, max(len(s.typed)-maxTyped, 0))

	s.filter, s.byGram, s.tiny, s.remnants = builtin().filter, nil, nil, remnants{}
	for _, p := range slices.Concat(s.variables, s.typed) {
		s.index(p)
	}
}

func (s *secrets) index(p piece) {
	s.filter.add(p.text, knownValue)
	if len(p.text) < gramLen {
		s.tiny = append(s.tiny, p)
		return
	}
	if s.byGram == nil {
		s.byGram = map[uint32][]piece{}
	}
	if g := gram(p.text); !slices.Contains(s.byGram[g], p) {
		s.byGram[g] = append(s.byGram[g], p)
		s.remnants.add(p.text, &s.filter)
	}
}

// cutIntoPieces returns copies of the parts of a secret that a terminal shows
// unchanged. The last piece of a long line overlaps the one before it, so that
// none is short.
func cutIntoPieces(secret string) []string {
	unseen := func(r rune) bool { return r == utf8.RuneError || r != '\t' && unicode.IsControl(r) }
	var pieces []string
	for line := range strings.FieldsFuncSeq(secret, unseen) {
		line = strings.TrimSpace(line)
		for end := 0; end < len(line); {
			start := charStart(line, min(end, max(len(line)-maxPiece, 0)))
			end = charStart(line, min(end+maxPiece, len(line)))
			pieces = append(pieces, strings.Clone(line[start:end]))
		}
	}
	return pieces
}

func charStart[T string | []byte](text T, i int) int {
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}

// match finds the longest known value at the start of text.
func (s *secrets) match(before, text []byte) finding {
	var sameGram []piece
	if len(text) >= gramLen {
		sameGram = s.byGram[gram(text)]
	}
	var f finding
	for _, pieces := range [...][]piece{s.tiny, sameGram} {
		for _, p := range pieces {
			n := len(p.text)
			switch {
			case p.word && alnum.precedes(before):
			case hasPrefix(text, p.text):
				if !p.word || n == len(text) || !alnum.has(text[n]) {
					f.end = max(f.end, n)
				}
			case len(text) < n && p.text[:len(text)] == string(text) && utf8.RuneCount(text) >= minPrefix:
				f.open = true
			}
		}
	}
	f.open = f.open && f.end == 0
	return f
}
