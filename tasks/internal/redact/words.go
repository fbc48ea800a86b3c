package redact

import (
	"bytes"
	"strings"
)

const (
	maxWord   = 13 // letters of a value that may be a common word
	minOddity = 4  // odd pairs of characters in a random text
)

// usualPairs says which letter follows which in English and in the names of
// programs. That is under half of all pairs.
var usualPairs = pairsOf(`a:bcdfghiklmnprstuvwxy b:abeijlorstuy c:acehiklorstuy d:abdegilmorsuvy e:abcdefghilmnopqrstuvwxy
	f:aefilorstuy g:aceghilmnorsu h:aeimortu i:abcdefglmnoprstvxz j:aeosu k:aeinsu l:acdefhilmostuvy m:abeilmopsuy
	n:abcdefghiklmnoprstuvwy o:abcdefgiklmnoprstuvwxy p:aehilmoprstuy q:lu r:abcdefgiklmnoprstuvwy s:acefhiklmnopqstuwy
	t:acdefghilmoprstuwy u:abcdefgilmnoprst v:aeio w:aehinors x:aceipt y:eimnopst z:aei`)

func pairsOf(followers string) (pairs [26][26]bool) {
	for entry := range strings.FieldsSeq(followers) {
		for _, next := range entry[2:] {
			pairs[entry[0]-'a'][next-'a'] = true
		}
	}
	return pairs
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// nextWord returns the first run of letters in a text of any case style, up to a
// camelCase hump, and what follows it. The word is empty if there is none.
func nextWord(text []byte) (word, rest []byte) {
	for len(text) > 0 && !letter.has(text[0]) {
		text = text[1:]
	}
	n := upper.run(text)
	n += lower.run(text[n:])
	return text[:n], text[n:]
}

// has reports whether the set has a word, in whatever case. It allocates nothing.
func has(set map[string]bool, word []byte) bool {
	var folded [maxWord]byte
	if len(word) > len(folded) {
		return false
	}
	for i, b := range word {
		folded[i] = b | 0x20
	}
	return set[string(folded[:len(word)])]
}

// is reports whether a word is the lower-case one, in whatever case.
func is(word []byte, lowerCase string) bool {
	if len(word) != len(lowerCase) {
		return false
	}
	for i, b := range word {
		if b|0x20 != lowerCase[i] {
			return false
		}
	}
	return true
}

// endsIn reports whether a word has one of the lower-case endings, as PGPASSWORD does.
func endsIn(word []byte, endings ...string) bool {
	for _, ending := range endings {
		if len(word) >= len(ending) && is(word[len(word)-len(ending):], ending) {
			return true
		}
	}
	return false
}

// mentions reports whether any word of text is in the set.
func mentions(text []byte, set map[string]bool) bool {
	for word, rest := nextWord(text); len(word) > 0; word, rest = nextWord(rest) {
		if has(set, word) {
			return true
		}
	}
	return false
}

// isWord reports whether text reads as one short word, such as "postgres".
func isWord(text []byte) bool {
	if len(text) == 0 || len(text) > maxWord || !upper.all(text) && (!letter.has(text[0]) || !lower.all(text[1:])) {
		return false
	}
	odd, _ := oddPairs(text)
	return odd == 0
}

// isRandom reports whether text looks generated, and not like words, a name or a number.
func isRandom(text []byte) bool {
	odd, all := oddPairs(text)
	return odd >= minOddity && odd*3 >= all && wordBytes(text)*2 < len(text)
}

// isGenerated reports whether a value is one random word of printable ASCII.
func isGenerated(value []byte, minLen int) bool {
	isUnusual := func(c rune) bool { return c <= ' ' || c > '~' }
	return len(value) >= minLen && !bytes.ContainsFunc(value, isUnusual) && alnum.occursIn(value) && isRandom(value)
}

// isChosen reports whether a value has what people add to a word to make a
// password: "hunter2" or "p@ssword", but not "sha256", "String!" or "args.pw2".
func isChosen(value []byte) bool {
	if alnum.run(value) == 0 || !(alnum | dash | flourish).all(value) {
		return false
	}
	body := value[:len(value)-flourish.runAtEnd(value)]
	isConstant := !lower.occursIn(value) && dash.occursIn(value)
	isMeasure := hasPrefix(value[digit.run(value):], "-") // "2-byte"
	return (digit | flourish).occursIn(body) && letter.occursIn(value) && !isConstant && !isMeasure && !mentions(value, programWords)
}

// wordBytes counts the letters in the words of text that are too long to be chance.
func wordBytes(text []byte) (n int) {
	for word, rest := nextWord(text); len(word) > 0; word, rest = nextWord(rest) {
		if len(word) > 3 && isWord(word) {
			n += len(word)
		}
	}
	return n
}

// oddPairs counts the pairs of neighbouring characters that words and names seldom
// have, and all pairs. Pairs of digits, and the marks that join words, do not count.
func oddPairs(text []byte) (odd, all int) {
	const joining = dash | dot | slash | space | equals
	for i := 1; i < len(text); i++ {
		a, b := text[i-1], text[i]
		if joining.has(a) || joining.has(b) || digit.has(a) && digit.has(b) {
			continue
		}
		all++
		if !isUsualPair(text, i) {
			odd++
		}
	}
	return odd, all
}

// isUsualPair judges text[i] and the character before it.
func isUsualPair(text []byte, i int) bool {
	a, b := text[i-1], text[i]
	switch {
	case !letter.has(a) || !letter.has(b):
		return false
	case lower.has(a) && upper.has(b): // a hump between two words
		return i > 1 && letter.has(text[i-2]) && lower.run(text[i+1:min(i+3, len(text))]) == 2
	case upper.has(a) && lower.has(b) && i > 1 && upper.has(text[i-2]):
		return false
	default:
		return usualPairs[(a|0x20)-'a'][(b|0x20)-'a']
	}
}
