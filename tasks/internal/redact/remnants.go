package redact

import "unicode/utf8"

const (
	minRemnant = 8  // bytes
	minWords   = 14 // bytes of a remnant that reads as words, unlike "t-password"
	anchorLen  = 4
	// anchorStep is such that a whole anchor lies in any minRemnant bytes of a secret.
	anchorStep = minRemnant - anchorLen + 1

	maxAnchors     = 1024 // of one Masker
	maxSameAnchors = 8    // with the same first three bytes
)

// remnants finds long parts of known secrets, such as a redraw or a cut leaves.
// The zero value knows none.
type remnants struct {
	anchors map[uint32][]anchor // by their first three bytes
	count   int
}

// An anchor is a place in a known secret.
type anchor struct {
	secret string
	at     int
}

// add takes a line of a secret, as far as there is room, and lets its anchors pass the filter.
func (r *remnants) add(secret string, f *filter) {
	if len(secret) <= minRemnant {
		return
	}
	if r.anchors == nil {
		r.anchors = map[uint32][]anchor{}
	}
	for at := 0; at+anchorLen <= len(secret) && r.count < maxAnchors; at += anchorStep {
		if g := gram(secret[at:]); len(r.anchors[g]) < maxSameAnchors {
			r.anchors[g] = append(r.anchors[g], anchor{secret, at})
			r.count++
			f.add(secret[at:], knownRemnant)
		}
	}
}

// match finds the longest remnant whose first anchor is at the start of text.
func (r *remnants) match(before, text []byte) finding {
	var longest span
	for _, a := range r.anchors[gram(text)] {
		if s := a.remnant(before, text); s.end-s.start > longest.end-longest.start {
			longest = s
		}
	}
	return finding{span: longest}
}

// remnant returns how far the text around the anchor is the secret's, if that is
// most of the secret or looks random. Other parts could be any text's words.
func (a anchor) remnant(before, text []byte) span {
	if !hasPrefix(text, a.secret[a.at:a.at+anchorLen]) {
		return span{}
	}
	from, to := a.at, a.at
	for from > 0 && a.at-from < min(anchorStep, len(before)) && a.secret[from-1] == before[len(before)-1-(a.at-from)] {
		from--
	}
	if a.at-from == anchorStep {
		return span{} // an earlier anchor has found it
	}
	for to < len(a.secret) && to-a.at < len(text) && a.secret[to] == text[to-a.at] {
		to++
	}
	for from < to && !utf8.RuneStart(a.secret[from]) {
		from++
	}
	to = charStart(a.secret, to)
	if to-from < minRemnant {
		return span{}
	}
	part := before[len(before)+from-a.at : len(before)+to-a.at] // text follows before in its array
	isMost := len(part)*4 >= len(a.secret)*3
	if isMost && (len(part) >= minWords || digit.occursIn(part)) || isRandom(part) {
		return span{from - a.at, to - a.at}
	}
	return span{}
}
