package redact

import "bytes"

// generatedAfter matches a random token that follows the anchor.
func generatedAfter(_, text []byte, n int) finding {
	start := n + space.run(text[n:min(n+maxSeparator, len(text))])
	if start == n && text[n-1] != '/' {
		return finding{}
	}
	judged := text[start:min(start+maxJudged, len(text))]
	judged = judged[:tokenLen(judged)]
	if isGenerated(judged, minKey) && !isTemplate(judged) {
		return verdict(text, start, start, start+tokenLen(text[start:]), true)
	}
	return verdict(text, start, start, start+len(judged), false)
}

// userOption matches the password in "curl -u user:password".
func userOption(before, text []byte, n int) finding {
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	isContinued := len(line) > 0 && blank.all(line)
	if !isContinued && !bytes.Contains(line, []byte("curl ")) {
		return finding{}
	}
	text = text[:min(len(text), maxJudged)]
	from := n + quoteLen(text[n:])
	user, password, _ := bytes.Cut(text[from:from+wordLen(text[from:])], []byte(":"))
	password = bytes.TrimRight(password, quotes)
	if len(password) < minChosen || hasPrefix(password, "/") || !isChosen(password) && !isRandom(password) || !isPassword(user, password) {
		return finding{}
	}
	start := from + len(user) + 1
	return found(start, start+len(password))
}

// driverPassword matches the password in "user:password@tcp(host)", as Go's MySQL driver takes it.
func driverPassword(before, _ []byte, _ int) finding {
	word := before[bytes.LastIndexAny(before, " \t\n"+quotes)+1:]
	user, password, _ := bytes.Cut(word, []byte(":"))
	if hasPrefix(password, "//") || !isPassword(user, password) {
		return finding{}
	}
	return found(-len(password), 0)
}

// isPassword tells a password beside its user from what examples and source have there.
func isPassword(user, password []byte) bool {
	password = password[:min(len(password), maxJudged)]
	if len(password) == 0 || bytes.HasSuffix(user, password) || isStandIn(password) {
		return false
	}
	areVariables := hasPrefix(user, "$") && password[0] == '$'
	isConcatenated := quote.has(password[0]) && isBetweenStrings(bytes.Trim(password, quotes))
	if areVariables || isConcatenated || isTemplate(password) || isPattern(password) {
		return false
	}
	// In "key_1234" the number belongs to a name; in "secret123" it is a person's choice.
	name := password
	if n := digit.runAtEnd(password); bytes.HasSuffix(password[:len(password)-n], []byte("_")) {
		name = password[:len(password)-n]
	}
	if !(letter | dash | dot).all(name) || isGenerated(password, minValue) {
		return true
	}
	return len(password) >= minPrefix && !mentions(name, secretWords) && !bytes.HasSuffix(name, []byte("password"))
}
