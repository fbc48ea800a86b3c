package redact

import "bytes"

// isSetting reports whether the line is written so that even plain words are a value
// and no name in a program: as in an environment, or as a line of a file of settings.
func (a *assignment) isSetting() bool {
	value, sign := a.value, bytes.Trim(a.operator, quotes)
	isSimple := (lower | dash).all(value) && !bytes.Contains(value, []byte("_"))
	switch {
	case a.isVariable(), a.isInNetrc(), isSimple && a.isInConnectionString():
		return true
	case !a.hasSign() || a.hasScheme || bytes.HasSuffix(bytes.TrimRight(lastLine(a.before), quotes), []byte("? ")):
		return false
	case a.isUpperCase() && a.quote != 0:
		return isSimple || isWord(value) && lower.occursIn(value)
	case a.isUpperCase():
		return isSimple && a.endsLine && a.standsFirst()
	case !isSimple || endsIn(a.name, "pass") && !isGeneric(a.name): // as in "render_pass"
		return false
	case a.quote != 0 || a.isElement:
		return !dash.occursIn(value) // or else the name of a field or a route
	case hasPrefix(sign, ":"):
		return a.endsLine && a.standsFirst() && !upper.has(a.name[0]) && string(sign) == ": "
	default:
		return a.endsLine && a.standsFirst() && !blank.occursIn(lastLine(a.before)) || a.isFlag() // a program's statements are indented
	}
}

// isInNetrc reports whether the value ends "machine HOST login USER password ", in one line or several.
func (a *assignment) isInNetrc() bool {
	if string(a.name) != "password" || !blank.all(a.operator) {
		return false
	}
	words := bytes.Fields(a.before)
	return len(words) >= 4 && string(words[len(words)-2]) == "login" && bytes.HasSuffix(words[len(words)-4], []byte("machine"))
}

// isInConnectionString reports whether it is a later field of one: "User=app;Password=…" or "user=app&password=…".
func (a *assignment) isInConnectionString() bool {
	line := lastLine(a.before)
	follows := bytes.HasSuffix(line, []byte("&")) || bytes.HasSuffix(line, []byte(";")) && upper.has(a.name[0])
	return follows && string(a.operator) == "=" && bytes.IndexByte(line, '=') > 0
}

func (a *assignment) startsLine() bool {
	return len(a.before) == 0 || a.before[len(a.before)-1] == '\n'
}

// standsFirst reports whether only an indent and the marks of a list, a diff or grep precede the name.
func (a *assignment) standsFirst() bool {
	lead := bytes.TrimRight(lastLine(a.before), " \t-+")
	return len(lead) == 0 || lead[len(lead)-1] == ':' && !blank.occursIn(lead) || digit.all(bytes.TrimLeft(lead, " "))
}

// repeatsName reports whether the value has a word of the name, as a constant does: RESET_PASSWORD="reset".
func (a *assignment) repeatsName() bool {
	for word, rest := nextWord(a.name); len(word) > 0; word, rest = nextWord(rest) {
		if len(word) >= minPrefix && bytes.Contains(bytes.ToLower(a.value), bytes.ToLower(word)) {
			return true
		}
	}
	return false
}
