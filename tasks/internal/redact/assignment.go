package redact

import "bytes"

const (
	nameChar   = alnum | dash | dot
	credential = base64 | dash | dot

	maxName      = 64
	maxSeparator = 80
	maxJudged    = 256 // bytes of a value that decide whether it is a secret

	quotes = "\"'`"
)

// An assignment is a name and a value in one line, in any of the ways that
// settings, headers, URLs, commands and programs write that.
type assignment struct {
	name     []byte
	before   []byte // what stands before the name, as far as that is known
	endsPath bool   // the name does, as in "registry/auth:tag"

	operator  []byte // all between the name and the value
	quote     byte   // that opens the value, or 0
	hasScheme bool   // a word such as "Bearer" came before the value

	value     []byte
	endsLine  bool // at most a comment follows the value
	isElement bool // it stands between tags
}

// assignedSecret matches the value of a secret-looking name, in which the anchor lies.
func assignedSecret(before, text []byte, _ int) finding {
	nameEnd := nameChar.run(text[:min(len(text), maxName)])
	nameStart := len(before) - nameChar.runAtEnd(before)
	name := before[nameStart : len(before)+nameEnd]
	isTestResult := string(name) == "PASS" && !hasPrefix(text[nameEnd:], "=")
	isExpansion := bytes.HasSuffix(before[:nameStart], []byte("${"))
	if isTestResult || isExpansion {
		return finding{}
	}
	a := assignment{
		name:     name,
		before:   before[:nameStart],
		endsPath: nameStart > 1 && before[nameStart-1] == '/' && nameChar.has(before[nameStart-2]),
	}
	return a.find(text, nameEnd)
}

// valueField matches the field "value" after one that holds a secret-looking name,
// in this line or the one before: {"name": "API_KEY", "value": "..."}.
func valueField(before, text []byte, n int) finding {
	gap := (blank | quote | separator).runAtEnd(before)
	earlier := before[:len(before)-gap]
	name := earlier[len(earlier)-nameChar.runAtEnd(earlier):]
	label := earlier[:len(earlier)-len(name)]
	label = label[:len(label)-(blank|quote).runAtEnd(label)]
	if gap == 0 || !bytes.HasSuffix(label, []byte(":")) && !bytes.HasSuffix(label, []byte("=")) {
		return finding{}
	}
	a := assignment{name: name, before: label}
	return a.find(text, n)
}

// find reads the rest of the assignment from text[from:], and returns its value if that is a secret.
func (a *assignment) find(text []byte, from int) finding {
	start := from + a.readOperator(text[from:])
	if start == from || a.endsPath && bytes.IndexByte(a.operator, '=') < 0 {
		return finding{}
	}
	a.readValue(text[start:min(start+maxJudged, len(text))])
	if a.isSecret() {
		a.readValue(text[start:])
		return verdict(text, start, start, start+len(a.value), true)
	}
	if start+len(a.value) == len(text) && a.maySoonBeSecret() {
		return openAt(start)
	}
	return finding{}
}

// readOperator takes what leads from a name to its value, and returns its length.
func (a *assignment) readOperator(text []byte) int {
	text = text[:min(len(text), maxSeparator)]
	n := operatorLen(text)
	a.operator = text[:n]
	if n > 0 && quote.has(text[n-1]) {
		a.quote = text[n-1]
	}
	word := text[n : n+letter.run(text[n:])]
	if hasPrefix(text[n+len(word):], " ") && has(schemes, word) && bytes.ContainsAny(a.operator, ":=,") {
		a.hasScheme = true
		n += len(word) + space.run(text[n+len(word):])
	}
	return n
}

var schemes = wordSet("bearer basic token bot apikey negotiate")

// readValue takes the value at the start of text.
func (a *assignment) readValue(text []byte) {
	switch {
	case a.hasScheme:
		a.value = text[:tokenLen(text)]
	case a.quote != 0:
		a.value = text[:quotedLen(text, a.quote)]
	case a.startsLine() && a.isVariable():
		a.value = bytes.TrimRight(text[:wordLen(text)], ";")
	default:
		a.value = trimClosers(text[:fieldLen(text)])
	}
	rest := text[len(a.value):]
	a.isElement = string(a.operator) == ">" && hasPrefix(rest, "</")
	a.endsLine = endsLine(rest)
}

// endsLine reports whether at most a comment is left of the line.
func endsLine(rest []byte) bool {
	rest = rest[blank.run(rest):]
	return len(rest) == 0 || rest[0] == '\n' || rest[0] == '#' || hasPrefix(rest, carriageReturn)
}
