package linelog

import (
	"bytes"
	"encoding/binary"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxClues bounds the looks at each line, and maxClueRunes the cost of one.
const maxClues, maxClueRunes = 16, 32

// clues are literal parts of a pattern, of which every match holds one. They are
// far quicker to look for than the pattern. A nil one tells nothing.
type clues struct {
	texts   [][]byte
	anyCase bool   // they are folded, and so must a text be
	folded  []byte // room for that
}

func cluesOf(pattern *regexp.Regexp) *clues {
	if pattern == nil {
		return nil
	}
	tree, err := syntax.Parse(pattern.String(), syntax.Perl)
	if err != nil {
		return nil
	}
	literals := requiredLiterals(tree)
	if len(literals) == 0 {
		return nil
	}
	c := &clues{anyCase: slices.ContainsFunc(literals, func(l *syntax.Regexp) bool { return l.Flags&syntax.FoldCase != 0 })}
	for _, literal := range literals {
		text := string(literal.Rune[:min(len(literal.Rune), maxClueRunes)])
		if !c.anyCase {
			c.texts = append(c.texts, []byte(text))
			continue
		}
		runs := strings.FieldsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r })
		if len(runs) == 0 {
			return nil
		}
		c.texts = append(c.texts, fold(nil, []byte(slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) }))))
	}
	if c.anyCase { // the Kelvin sign and the long s, which match k and s
		c.texts = append(c.texts, fold(nil, []byte("\u212a")), fold(nil, []byte("\u017f")))
	}
	return c
}

// fold copies the text with both cases of each ASCII letter made the same, eight bytes
// at a time. Some other bytes become the same too, which only adds suspects.
func fold(room, text []byte) []byte {
	folded := slices.Grow(room[:0], len(text))[:len(text)]
	i := 0
	for ; i+8 <= len(text); i += 8 {
		binary.LittleEndian.PutUint64(folded[i:], binary.LittleEndian.Uint64(text[i:])|0x2020202020202020)
	}
	for ; i < len(text); i++ {
		folded[i] = text[i] | 0x20
	}
	return folded
}

// suspects yields those of the whole lines that hold a clue, with their numbers.
func (c *clues) suspects(first int, lines []byte) iter.Seq2[int, []byte] {
	if c == nil {
		return numbered(first, lines)
	}
	return func(yield func(int, []byte) bool) {
		searched := lines
		if c.anyCase {
			c.folded = fold(c.folded, lines)
			searched = c.folded
		}
		next := slices.Repeat([]int{-1}, len(c.texts)) // where each clue comes next
		for from, number := 0, first; ; number++ {
			for i, clue := range c.texts {
				if next[i] < from {
					before, _, _ := bytes.Cut(searched[from:], clue)
					next[i] = from + len(before)
				}
			}
			at := slices.Min(next)
			if at == len(lines) {
				return
			}
			start := from + bytes.LastIndexByte(lines[from:at], '\n') + 1
			number += bytes.Count(lines[from:start], newline)
			line, rest, _ := bytes.Cut(lines[start:], newline)
			if !yield(number, line) {
				return
			}
			from = len(lines) - len(rest)
		}
	}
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
