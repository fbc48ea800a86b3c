package digest

import (
	"encoding/binary"
	"sync"
)

// A signal is a word that may announce a failure. Its weights run from 0 to verdictWeight.
type signal struct {
	word  string // lower case, at least four bytes
	label int    // its weight as a label: "error:", "FAILED"
	prose int    // its weight inside a sentence
}

// warningWeight marks a warning, which ranks below every failure.
const warningWeight = 10

// goPlace is a signal because the Go compiler's errors have no word in common.
const goPlace = ".go:"

var signals = [...]signal{
	// Verdicts.
	{"error", 90, 35}, {"fail", 90, 45}, {"fatal", 120, 45}, {"panic", 120, 55}, {"exception", 90, 40},
	{"traceback", 70, 40}, {"assert", 70, 35}, {"abort", 70, 40}, {"critical", 70, 0}, {"severe", 70, 0},
	{"err!", 70, 70}, {"err_", 60, 60}, {"not ok", 95, 0}, {"bail out", 95, 0}, {"went wrong", 80, 80},
	{"uncaught", 90, 70}, {"unhandled", 90, 60}, {"caused by", 90, 40}, {"conflict", 80, 40}, {"rejected", 70, 35},
	{"✗ ", 90, 60}, {"✘ ", 90, 60}, {"✖ ", 90, 60}, {"✕ ", 90, 60}, {"❌ ", 90, 60}, {"● ", 70, 0},
	{" × ", 90, 0}, {"*** ", 45, 45}, {"** (", 90, 0},
	{"fehler", 90, 35}, {"erreur", 90, 35}, {"ошибка", 90, 70}, {"错误", 90, 70}, {"エラー", 90, 70},

	// Deaths.
	{"segmentation fault", 120, 120}, {"segfault", 90, 60}, {"core dumped", 120, 120}, {"crash", 70, 35},
	{"sigsegv", 90, 90}, {"sigabrt", 90, 90}, {"sigkill", 60, 60}, {"killed", 70, 40}, {"terminat", 50, 30},
	{"exited with", 80, 80}, {"exit status", 70, 70}, {"exit code", 70, 70}, {"non-zero", 70, 70},
	{"sanitizer", 90, 0}, {"data race", 120, 60}, {"deadlock", 80, 50}, {"overflow", 60, 40}, {"died", 60, 45},
	{"out of memory", 90, 80}, {"out of range", 60, 50}, {"out of bounds", 60, 50}, {"timed out", 60, 50},
	{"definitely lost", 70, 70}, {"leak of", 70, 70}, {"uninitiali", 50, 45},

	// Causes.
	{"not found", 65, 65}, {"no such", 70, 70}, {"no space left", 90, 90}, {"denied", 70, 65}, {"refused", 60, 55},
	{"forbidden", 60, 45}, {"unauthorized", 60, 45}, {"not permitted", 60, 60}, {"already in use", 60, 60},
	{"undefined", 75, 60}, {"unresolved", 70, 55}, {"unbound", 65, 55}, {"undeclared", 65, 55},
	{"not defined", 60, 60}, {"not exist", 55, 55}, {"multiple definition", 80, 80}, {"duplicate symbol", 80, 80},
	{"cannot", 60, 50}, {"can't", 60, 50}, {"could not", 60, 55}, {"couldn't", 60, 55}, {"unable to", 60, 55},
	{"invalid", 60, 35}, {"illegal", 60, 45}, {"unknown", 45, 30}, {"unrecognized", 55, 45}, {"unsupported", 50, 35},
	{"unexpected", 60, 45}, {"expected", 50, 35}, {"mismatch", 60, 45}, {"missing", 50, 30},
	{"violat", 60, 45}, {"unmet", 60, 60}, {"incompatible", 55, 45},

	{"warn", warningWeight, 0}, {"deprecat", warningWeight, 0},
	{goPlace, 0, 0},
}

const gramBits = 14

// A scanner finds signals, whatever their case, by a hash of their first four bytes.
type scanner struct {
	first [1 << gramBits]uint8 // 1 + the index of a signal with this hash
	next  [len(signals)]uint8  // 1 + the index of another with the same hash
}

var sharedScanner = sync.OnceValue(func() *scanner {
	s := new(scanner)
	for i, sig := range signals {
		h := gram(binary.LittleEndian.Uint32([]byte(sig.word)))
		s.next[i], s.first[h] = s.first[h], uint8(i+1)
	}
	return s
})

func gram(four uint32) uint32 { return (four | 0x20202020) * 0x9E3779B1 >> (32 - gramBits) }

// find returns the place and index of the first signal in text at or after
// from, or -1.
func (s *scanner) find(text []byte, from int) (at, index int) {
	for at = from; ; {
		at = s.skip(text, at)
		for end := at + 4; at < end; at++ {
			if at+4 > len(text) {
				return -1, 0
			}
			for i := s.first[gram(binary.LittleEndian.Uint32(text[at:]))]; i != 0; i = s.next[i-1] {
				if hasFoldedPrefix(text[at:], signals[i-1].word) {
					return at, int(i - 1)
				}
			}
		}
	}
}

// skip moves on, four places at a time, while no signal can start at any of them.
func (s *scanner) skip(text []byte, at int) int {
	for ; at+8 <= len(text); at += 4 {
		w := binary.LittleEndian.Uint64(text[at : at+8])
		if s.first[gram(uint32(w))]|s.first[gram(uint32(w>>8))]|s.first[gram(uint32(w>>16))]|s.first[gram(uint32(w>>24))] != 0 {
			break
		}
	}
	return at
}

func hasFoldedPrefix(text []byte, lower string) bool {
	if len(text) < len(lower) {
		return false
	}
	for i := range len(lower) {
		if c := text[i]; c != lower[i] && (!isUpper(c) || c|0x20 != lower[i]) {
			return false
		}
	}
	return true
}

func hasFoldedSuffix(text []byte, lower string) bool {
	return len(text) >= len(lower) && hasFoldedPrefix(text[len(text)-len(lower):], lower)
}

func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' }

// byteAt returns text[i], or a space outside the text.
func byteAt(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return ' '
}
