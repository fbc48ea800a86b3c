package digest

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// likeBytes is how much of a line decides what it is like.
const likeBytes = 256

func mix(hash uint32, c byte) uint32 { return bits.RotateLeft32(hash, 5)*0x01000193 ^ uint32(c) }

// shape hashes a line so that lines which differ only in numbers and spacing
// are equal. A lone 0 stays, as "0 failed" is not like "3 failed".
func shape(line []byte) uint32 {
	var hash uint32
	previous := byte(' ')
	for i, c := range line[:min(len(line), likeBytes)] {
		if c <= '9' {
			if isDigit(c) && (c != '0' || previous != ' ' || isDigit(byteAt(line, i+1))) {
				c = '1'
			}
			if c == previous {
				continue
			}
		}
		previous = c
		hash = hash*31 + uint32(c)
	}
	return hash
}

// roughShape is like shape at a fraction of the cost: it ignores which digits
// a line has, but not how many.
func roughShape(line []byte) uint32 {
	const ones = 0x0101010101010101
	line = line[:min(len(line), likeBytes)]
	hash := uint64(len(line))
	for at := 0; at < len(line); at += 8 {
		var word uint64
		if len(line) >= 8 {
			word = binary.LittleEndian.Uint64(line[min(at, len(line)-8):])
		} else {
			word = uint64(shape(line))
		}
		// A digit is the only common byte with bits 4 and 5 set, and bit 6 clear.
		digits := word >> 4 & (word >> 5) & (^word >> 6) & ones
		hash = bits.RotateLeft64(hash^word&^(digits*0x0F), 29) * 0x9E3779B97F4A7C15
	}
	return uint32(hash >> 32)
}

// opening hashes a line up to and including its first few plain words. Names,
// paths and numbers between them all count alike.
func opening(line []byte, words int) (family uint32) {
	line = line[:min(len(line), likeBytes)]
	afterName := false
	for i := 0; i < len(line) && words > 0; {
		for i < len(line) && line[i] <= ' ' {
			i++
		}
		hash, name, word := family, false, false
		for start := i; i < len(line) && line[i] > ' '; i++ {
			c := line[i]
			hash = mix(hash, c)
			if isLetter(c) || c >= 0x80 {
				name = name || word && i > start && !isLetter(line[i-1]) && line[i-1] < 0x80
				word = true
			} else if isDigit(c) {
				name = true
			}
		}
		switch {
		case !name:
			family = hash
		case !afterName:
			family = mix(family, '*')
		}
		afterName = name
		if word && !name {
			words--
		}
	}
	return family
}

// A vocabulary counts the words of a text by their hashes.
type vocabulary struct {
	counts [1 << 15]uint16
	words  []uint16 // of the line at hand
	sorted []uint16
}

func (v *vocabulary) split(line string) {
	v.words = v.words[:0]
	var hash uint32
	for i := range min(len(line), likeBytes) + 1 {
		if i < min(len(line), likeBytes) && (isLetter(line[i]) || line[i] == '_' || line[i] >= 0x80) {
			hash = mix(hash, line[i])
		} else if hash != 0 {
			v.words, hash = append(v.words, uint16(hash*0x9E3779B1>>17)), 0
		}
	}
}

func (v *vocabulary) learn(line string) {
	v.split(line)
	for _, word := range v.words {
		v.counts[word] = min(v.counts[word], math.MaxUint16-1) + 1
	}
}

// template hashes a line so that lines printed from one format are equal,
// wherever the name in them stands: it skips the words that are much rarer than
// the line's others.
func (v *vocabulary) template(line string) (hash uint32) {
	v.split(line)
	v.sorted = v.sorted[:0]
	for _, word := range v.words {
		v.sorted = append(v.sorted, v.counts[word])
	}
	slices.Sort(v.sorted)
	for _, word := range v.words {
		if v.counts[word] <= v.sorted[len(v.sorted)/2]/4 {
			word = 0
		}
		hash = hash*0x01000193 + uint32(word) + 1
	}
	return hash
}
