package digest

import "bytes"

const (
	// gradedBytes is the width that a line is clipped to before it is graded.
	gradedBytes = 1024
	// labelWeight is the least weight of a line that is a failure beyond doubt.
	labelWeight = 70
	// verdictWeight is that of a test runner's FAIL. Passing tests log errors too, so it outweighs them.
	verdictWeight = 130
)

// grade says how strongly a line announces a failure, from 0 to verdictWeight. It does not allocate.
func grade(line []byte) (weight int) {
	text := trimBlanks(line)
	if passes(text) || quotesSource(text) {
		return 0
	}
	scan, first := sharedScanner(), len(line)
	for at, i := scan.find(line, 0); at >= 0; at, i = scan.find(line, at+len(signals[i].word)) {
		w := weigh(line, at, &signals[i])
		if w == warningWeight && weight < labelWeight && !reportsCrash(line[at:]) {
			return w
		}
		if w > weight {
			weight, first = w, at
		}
		if weight >= 90 {
			break
		}
	}
	if isAside(line[:first]) {
		return weight / 3
	}
	return max(weight, weighForm(text, weight))
}

// reportsCrash recognises race detectors, which call their finding a warning.
func reportsCrash(text []byte) bool {
	return bytes.HasPrefix(text, []byte("WARNING: DATA RACE")) || bytes.HasPrefix(text, []byte("WARNING: ")) && bytes.Contains(text, []byte("Sanitizer:"))
}

// weigh judges one occurrence of a signal by what stands around it.
func weigh(line []byte, at int, sig *signal) int {
	start, end := at, at+len(sig.word)
	switch last := line[end-1]; {
	case !isLetter(sig.word[0]):
		if len(trimBlanks(line[:start])) == 0 {
			return sig.label
		}
		return sig.prose
	case last == '_':
		if !isUpper(line[start]) {
			return 0
		}
		return sig.label
	case isLetter(last):
		for isLetter(byteAt(line, end)) && isUpper(line[end]) == isUpper(last) {
			end++
		}
	}
	for isWord(byteAt(line, start-1)) {
		start--
	}
	before, word, after := line[:start], line[start:end], line[end:]
	switch {
	case continuesName(after):
		return 0
	case start < at:
		return weighTypeName(word, at-start, after, sig)
	case endsInName(before, word, after) || negated(before) || isZero(after, len(word) == len(sig.word)):
		return 0
	case !isLabel(before, word, after):
		return sig.prose
	case bytes.HasPrefix(word, []byte("FAIL")):
		return verdictWeight
	case sig.label > warningWeight && startsSentence(before, word, after):
		return (sig.label + sig.prose) / 2
	}
	return sig.label
}

// startsSentence recognises a line such as "error path is taken", which may be
// a message or the name of a test.
func startsSentence(before, word, after []byte) bool {
	next := byteAt(after, 1)
	return !isUpper(word[0]) && byteAt(after, 0) == ' ' && isLetter(next) && !isUpper(next) && len(trimBlanks(before)) == 0
}

// weighTypeName judges a signal that ends a longer name, as in "TypeError: ".
func weighTypeName(name []byte, at int, after []byte, sig *signal) int {
	switch {
	case !isUpper(name[at]) && name[at-1] != '_', hasFoldedPrefix(name, "test"):
		return 0
	case (byteAt(after, 0) == ':' || hasFoldedPrefix(after, " [e")) && (isUpper(name[0]) || isUpper(name[at])):
		return sig.label
	case name[at-1] == '_' || !isUpper(name[0]):
		return 0
	}
	return sig.prose
}

// continuesName reports whether the word before after is part of a path or an identifier.
func continuesName(after []byte) bool {
	switch c := byteAt(after, 0); c {
	case '.', '-', '/', '@':
		return isWord(byteAt(after, 1)) && !hasFoldedPrefix(after, "/error")
	case ':':
		return byteAt(after, 1) == ':'
	case '(':
		return byteAt(after, 1) != 's' && !isUpper(byteAt(after, 1))
	default:
		return isWord(c)
	}
}

// endsInName reports whether word is the last part of a path, a name or an
// option, other than the name of a type that heads a message.
func endsInName(before, word, after []byte) bool {
	switch c, previous := byteAt(before, len(before)-1), byteAt(before, len(before)-2); {
	case c == '.' && isWord(previous), c == ':' && previous == ':':
		return !isUpper(word[0]) || len(after) > 0 && after[0] != ':' && after[0] != ')'
	case c == '-':
		return !isUpper(word[len(word)-1])
	default:
		return c == '/'
	}
}

// negated recognises what comes before the signal in "0 errors" and "no failures".
func negated(before []byte) bool {
	end := len(before) - 1
	if byteAt(before, end) != ' ' {
		return false
	}
	start := end
	for isWord(byteAt(before, start-1)) {
		start--
	}
	if start < 0 || byteAt(before, start-1) == ':' || byteAt(before, start-1) == '.' {
		return false
	}
	switch string(before[start:end]) {
	case "0", "no", "No", "zero", "without", "not", "expected", "Expected":
		return true
	case "test", "tests":
		return negated(before[:start])
	}
	return false
}

// isZero recognises what follows the signal in "Failed: 0" and `"error":null`.
// After a bare label, as in "error: 0 is too small", a 0 can start a message.
func isZero(after []byte, bare bool) bool {
	i := 0
	for i < len(after) && (after[i] == ' ' || after[i] == ':' || after[i] == '=' || after[i] == '"') {
		i++
	}
	value := after[i:]
	if byteAt(value, 0) == '0' {
		if len(value) > 1 && value[1] == ' ' {
			return !bare || after[0] != ':'
		}
		return !isWord(byteAt(value, 1)) && !isDigit(byteAt(value, 2))
	}
	if c := byteAt(value, 0) | 0x20; c != 'n' && c != 'f' && c != '<' {
		return false
	}
	for _, word := range [...]string{"null", "none", "false", "nil", "<nil>"} {
		if hasFoldedPrefix(value, word) {
			next := byteAt(value, len(word))
			return len(value) == len(word) || next == ',' || next == '}' || after[0] == '='
		}
	}
	return false
}

// isLabel reports whether a word is set off from the text, not part of a sentence.
func isLabel(before, word, after []byte) bool {
	next, end := byteAt(after, 0), word[len(word)-1]
	if isUpper(end) || next == '[' || next == '!' || next == ']' || next == ')' && byteAt(before, len(before)-1) == '(' && byteAt(before, len(before)-2) == ' ' {
		return true
	}
	column := hasFoldedSuffix(before, "  ")
	before = trimBlanks(before)
	last := byteAt(before, len(before)-1)
	switch {
	case end == 's' && !isUpper(word[0]):
		// A plural is more often a name than a verdict.
		return len(before) == 0 && next == ':'
	case len(before) == 0 || next == ':' || column:
		return true
	case last == '"' || last == '=' || last == '\'' || last == '`':
		return hasFoldedSuffix(bytes.TrimRight(before, `"=: `), "level") || hasFoldedPrefix(after, `":`)
	}
	return !isWord(last) && last != ',' && last != '(' || hasFoldedPrefix(after, " at ") || hasFoldedSuffix(before, "npm")
}

// isAside reports whether the text before a signal says that the line only informs.
func isAside(before []byte) bool {
	for i, c := range before {
		if c != 'I' && c != 'D' && c != 'n' || isWord(byteAt(before, i-1)) {
			continue
		}
		for _, word := range [...]string{"INFO", "DEBUG", "note:"} {
			if end := i + len(word); end <= len(before) && string(before[i:end]) == word && !isWord(byteAt(before, end)) {
				return true
			}
		}
	}
	return false
}
