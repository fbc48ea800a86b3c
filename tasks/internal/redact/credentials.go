package redact

import "bytes"

// generatedAfter matches a random token that follows the anchor.
func generatedAfter(_, text []byte, n int) finding {
	start := n + space.run(text[n:min(n+maxSeparator, len(text))])
	if start == n && letter.has(text[n-1]) {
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
	line := lastLine(before)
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

// dashP matches the password in "mysql -uroot -pPASSWORD", "sshpass -p PASSWORD" and "docker login -p PASSWORD".
func dashP(before, text []byte, n int) finding {
	switch command := lastCommand(before); {
	case containsAny(lastLine(before), "mysql", "mariadb"): // its SQL may hold a ";", and a word after a blank is the database
		return optionValue(text, n)
	case bytes.HasSuffix(command, []byte("sshpass")) || containsAny(command, "docker login", "podman login", "mongosh "):
		return optionValue(text, n+space.run(text[n:min(n+1, len(text))]))
	}
	return finding{}
}

// dashA matches the password in "redis-cli -a PASSWORD".
func dashA(before, text []byte, n int) finding {
	if !containsAny(lastCommand(before), "redis-cli", "valkey-cli") {
		return finding{}
	}
	return optionValue(text, n)
}

func lastCommand(before []byte) []byte { return before[bytes.LastIndexAny(before, "\n;&|")+1:] }

// optionValue matches the word from n on, if that can be a password.
func optionValue(text []byte, n int) finding {
	start := n + quoteLen(text[n:])
	password := bytes.TrimRight(text[start:start+wordLen(text[start:min(len(text), maxJudged)])], quotes)
	if len(password) < minChosen || (digit | dot).all(bytes.ReplaceAll(password, []byte(":"), nil)) || !isPassword(nil, password) {
		return finding{} // perhaps a container's ports
	}
	return found(start, start+len(password))
}

// pgpassLine matches the password in "host:port:database:user:password", whose port the anchor is in.
func pgpassLine(before, text []byte, _ int) finding {
	text = text[:min(len(text), maxJudged)]
	end := wordLen(text)
	portStart := before[:len(before)-digit.runAtEnd(before)]
	isPort := text[0] == ':' || bytes.HasSuffix(portStart, []byte(":"))
	if !isPort || bytes.Count(text[1:end], []byte(":")) < 3 || !endsLine(text[end:]) {
		return finding{}
	}
	if line := lastLine(before); quote.occursIn(line) || containsAny(line, "arn:", "::") {
		return finding{}
	}
	fields := bytes.SplitN(text[1:end], []byte(":"), 4)
	port, database, user, password := fields[0], fields[1], fields[2], fields[3]
	isName := func(field []byte) bool {
		return string(field) == "*" || letter.occursIn(field) && nameChar.all(bytes.Replace(field, []byte("@"), nil, 1))
	}
	hasMoreFields := bytes.Count(password, []byte(":")) > bytes.Count(password, []byte(`\:`))
	if !digit.all(port) && string(port) != "*" || !isName(database) || !isName(user) || hasMoreFields || !isPassword(user, password) {
		return finding{}
	}
	return found(end-len(password), end)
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
	return len(password) >= minPrefix && !isGeneric(name)
}
