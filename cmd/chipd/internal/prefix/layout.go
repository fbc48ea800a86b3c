//go:build unix

package prefix

import "strings"

// bashCall is the script that Claude Code makes of a call of its Bash tool:
//
//	source SNAPSHOT … && eval 'COMMAND' < /dev/null && pwd -P >| FILE
type bashCall struct {
	preamble string // up to the eval
	rest     string
	command  string // as the model wrote it
}

// parseBashCall reports false for any other layout.
func parseBashCall(script string) (call bashCall, ok bool) {
	const eval, end = " && eval ", " && pwd -P >| "
	at := strings.LastIndex(script, end)
	if at < 0 || len(literalWords(script[at+len(end):])) != 1 {
		return call, false
	}
	body := strings.TrimSuffix(script[:at], " < /dev/null")
	// The preamble has lines of the user's, which may use eval too.
	for from := 0; ; from += len(eval) {
		next := strings.Index(body[from:], eval)
		if next < 0 {
			return call, false
		}
		from += next
		if words := literalWords(body[from+len(eval):]); len(words) == 1 {
			return bashCall{script[:from], script[from:], words[0]}, true
		}
	}
}

// literalWords undoes the quoting of a line in which a shell would expand nothing. Any other has no words.
func literalWords(line string) (words []string) {
	var word strings.Builder
	for line != "" {
		part, rest, ok := literalPart(line)
		if !ok {
			return nil
		}
		word.WriteString(part)
		var ends bool
		if line, ends = strings.CutPrefix(rest, " "); ends || line == "" {
			words = append(words, word.String())
			word.Reset()
		}
	}
	return words
}

func literalPart(line string) (part, rest string, ok bool) {
	switch line[0] {
	case '\'':
		return strings.Cut(line[1:], "'")
	case '"':
		part, rest, ok = strings.Cut(line[1:], `"`)
		return part, rest, ok && !strings.ContainsAny(part, "$`\\")
	}
	rest = strings.TrimLeft(line, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@+,%")
	return line[:len(line)-len(rest)], rest, rest != line
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'" }

// wrap hands a script to another prefix as Claude Code does, for which flags begin at the last " -".
func wrap(prefix, script string) string {
	if prefix == "" {
		return script
	}
	program, flags := prefix, ""
	if at := strings.LastIndex(prefix, " -"); at > 0 {
		program, flags = prefix[:at], prefix[at:]
	}
	return quote(program) + flags + " " + quote(script)
}
