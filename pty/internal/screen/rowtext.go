package screen

import "unicode/utf8"

func (r *row) kind(x int) byte {
	if x >= len(r.cells) {
		return ' '
	}
	return r.cells[x] &^ cellMarked
}

// appendText appends the characters that start before column to.
func (r *row) appendText(dst []byte, to int) []byte {
	dst = append(dst, r.lead...)
	to = min(to, len(r.cells))
	for x := 0; x < to; x++ {
		if cell := r.cells[x]; cell >= ' ' && cell < cellMarked {
			n := printablePrefix(r.cells[x:to])
			dst = append(dst, r.cells[x:x+n]...)
			x += n - 1
			continue
		}
		var c rune
		c, x = r.character(x)
		dst = utf8.AppendRune(dst, c)
		if r.cells[x]&cellMarked != 0 {
			dst = append(dst, r.marks[x]...)
		}
	}
	return dst
}

// character returns the character that starts at x and its last column.
func (r *row) character(x int) (c rune, last int) {
	switch kind := r.kind(x); {
	case kind >= ' ':
		return rune(kind), x
	case kind == cellRune:
		return r.runes[x], x
	case kind == cellWide && r.kind(x+1) == cellWideEnd:
		return r.runes[x], x + 1
	case kind == cellShortTab:
		return '\t', x
	case kind == cellTab:
		last = x + 1
		for last < len(r.cells) && r.cells[last] == cellTabFill {
			last++
		}
		if r.kind(last) == cellTabEnd {
			return '\t', last
		}
	}
	return ' ', x
}

// text returns the row's text, built in *scratch unless the cells are the text.
func (r *row) text(scratch *[]byte) []byte {
	if !r.mixed {
		return r.cells
	}
	*scratch = r.appendText((*scratch)[:0], len(r.cells))
	return *scratch
}
