package redact

import "encoding/binary"

const (
	gramLen    = 3
	filterBits = 13
)

// The bits of a filter's slot. The first three are the kinds of secret that it tells apart.
const (
	knownValue = 1 << iota
	knownRemnant
	knownShape
	shortAnchor // some anchor has no fourth byte
	fourBytes   // set in the slot of an anchor's first four bytes

	anyKind = knownValue | knownRemnant | knownShape
)

// A filter says, by hashes of the next three and four bytes, which kinds of
// secret may be anchored at a position. It lets the matchers skip nearly all of a text.
type filter [1 << filterBits]uint8

// slot hashes the low three bytes of w; the multiplier's zero byte drops the fourth.
func slot(w uint32) uint32 { return w * 0x9E377900 >> (32 - filterBits) }

// slotOfFour hashes all of w.
func slotOfFour(w uint32) uint32 { return w * 0x85EBCA6B >> (32 - filterBits) }

func gram[T string | []byte](text T) uint32 {
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16
}

// add lets every text pass that starts with anchor.
func (f *filter) add(anchor string, kind uint8) {
	switch {
	case len(anchor) > gramLen:
		w := binary.LittleEndian.Uint32([]byte(anchor[:4]))
		f[slot(w)] |= kind
		f[slotOfFour(w)] |= fourBytes
	case len(anchor) == gramLen:
		f[slot(gram(anchor))] |= kind | shortAnchor
	default:
		for i := range f {
			f[i] |= kind | shortAnchor
		}
	}
}

// kinds returns the kinds of secret that may be anchored at the start of text.
func (f *filter) kinds(text []byte) uint8 {
	if len(text) < gramLen {
		return knownValue
	}
	return f[slot(gram(text))] & anyKind
}

// passes reports whether a text that starts with the four bytes of w may start with an anchor.
func (f *filter) passes(w uint32) bool {
	bits := f[slot(w)]
	return bits&anyKind != 0 && (bits&shortAnchor != 0 || f[slotOfFour(w)]&fourBytes != 0)
}

// next returns the first position from p on where a secret may be anchored, or
// one at or after to if there is none before that.
func (f *filter) next(buf []byte, p, to int) int {
	le := binary.LittleEndian
	for end := min(to, len(buf)-10); p < end; p += 8 {
		b := (*[11]byte)(buf[p : p+11])
		bits := f[slot(le.Uint32(b[0:]))] | f[slot(le.Uint32(b[1:]))] | f[slot(le.Uint32(b[2:]))] | f[slot(le.Uint32(b[3:]))] |
			f[slot(le.Uint32(b[4:]))] | f[slot(le.Uint32(b[5:]))] | f[slot(le.Uint32(b[6:]))] | f[slot(le.Uint32(b[7:]))]
		if bits&anyKind == 0 {
			continue
		}
		for i := range 8 {
			if f.passes(le.Uint32(b[i:])) {
				return p + i
			}
		}
	}
	for p < to && f.kinds(buf[p:]) == 0 {
		p++
	}
	return p
}
