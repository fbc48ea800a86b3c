package redact

import "encoding/binary"

const (
	gramLen    = 3
	filterBits = 13
)

// The kinds of secret that a filter tells apart.
const (
	knownValue = 1 << iota
	knownShape
)

// A filter says, by a hash of the next three bytes, which kinds of secret may
// be anchored at a position. It lets the matchers skip nearly all of a text.
type filter [1 << filterBits]uint8

// slot hashes the low three bytes of w; the multiplier's zero byte drops the fourth.
func slot(w uint32) uint32 { return w * 0x9E377900 >> (32 - filterBits) }

func gram[T string | []byte](text T) uint32 {
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16
}

// add lets every text pass that starts with anchor.
func (f *filter) add(anchor string, kind uint8) {
	if len(anchor) >= gramLen {
		f[slot(gram(anchor))] |= kind
		return
	}
	for i := range f {
		f[i] |= kind
	}
}

// kinds returns the kinds of secret that may be anchored at the start of text.
func (f *filter) kinds(text []byte) uint8 {
	if len(text) < gramLen {
		return knownValue
	}
	return f[slot(gram(text))]
}

// next returns the first position from p on where a secret may be anchored, or
// one at or after to if there is none before that.
func (f *filter) next(buf []byte, p, to int) int {
	le := binary.LittleEndian
	for ; p < to && p+11 <= len(buf); p += 8 {
		b := (*[11]byte)(buf[p:])
		if f[slot(le.Uint32(b[0:]))]|f[slot(le.Uint32(b[1:]))]|f[slot(le.Uint32(b[2:]))]|f[slot(le.Uint32(b[3:]))] != 0 {
			break
		}
		if f[slot(le.Uint32(b[4:]))]|f[slot(le.Uint32(b[5:]))]|f[slot(le.Uint32(b[6:]))]|f[slot(le.Uint32(b[7:]))] != 0 {
			p += 4
			break
		}
	}
	for p < to && f.kinds(buf[p:]) == 0 {
		p++
	}
	return p
}
