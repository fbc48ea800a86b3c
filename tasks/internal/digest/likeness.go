package digest

import "math/bits"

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

// opening hashes how a line opens: up to its first plain word (lead) and up to
// its third (family). Names, paths and numbers between them all count alike.
func opening(line []byte) (lead, family uint32) {
	line = line[:min(len(line), likeBytes)]
	words, afterName := 0, false
	for i := 0; i < len(line) && words < 3; {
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
		if words == 0 {
			lead = family
		}
		if word && !name {
			words++
		}
	}
	return lead, family
}
