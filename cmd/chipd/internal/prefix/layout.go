//go:build unix

package prefix

import "bytes"

// bashCall is the script that Claude Code makes of a call of its Bash tool:
//
//	source SNAPSHOT … && eval 'COMMAND' < /dev/null && pwd -P >| FILE
type bashCall struct {
	preamble []byte // up to the eval
	rest     []byte
	command  []byte // as the model wrote it
}

// parseBashCall reports false for any other layout.
func parseBashCall(script []byte) (call bashCall, ok bool) {
	const eval, end = " && eval ", " && pwd -P >| "
	at := bytes.LastIndex(script, []byte(end))
	if at < 0 || len(literalWords(script[at+len(end):])) != 1 {
		return call, false
	}
	body := bytes.TrimSuffix(script[:at], []byte(" < /dev/null"))
	// The preamble has lines of the user's, which may use eval too.
	for from := 0; ; from += len(eval) {
		next := bytes.Index(body[from:], []byte(eval))
		if next < 0 {
			return call, false
		}
		from += next
		if words := literalWords(body[from+len(eval):]); len(words) == 1 {
			return bashCall{script[:from], script[from:], []byte(words[0])}, true
		}
	}
}

// literalWords undoes the quoting of a line in which a shell would expand nothing. Any other has no words.
func literalWords(line []byte) (words []string) {
	var word []byte
	for len(line) > 0 {
		part, rest, ok := literalPart(line)
		if !ok {
			return nil
		}
		word = append(word, part...)
		var ends bool
		if line, ends = bytes.CutPrefix(rest, []byte(" ")); ends || len(line) == 0 {
			words, word = append(words, string(word)), nil
		}
	}
	return words
}

func literalPart(line []byte) (part, rest []byte, ok bool) {
	switch line[0] {
	case '\'':
		return bytes.Cut(line[1:], line[:1])
	case '"':
		part, rest, ok = bytes.Cut(line[1:], line[:1])
		return part, rest, ok && !bytes.ContainsAny(part, "$`\\")
	}
	rest = bytes.TrimLeft(line, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@+,%")
	return line[:len(line)-len(rest)], rest, len(rest) < len(line)
}

func quote(word []byte) string {
	return "'" + string(bytes.ReplaceAll(word, []byte("'"), []byte(`'"'"'`))) + "'"
}

// wrap hands a script to the user's own prefix, if any, as Claude Code does, for which flags begin at the last " -".
func (s session) wrap(script []byte) string {
	if s.earlier == "" {
		return string(script)
	}
	program, flags := []byte(s.earlier), ""
	if at := bytes.LastIndex(program, []byte(" -")); at > 0 {
		program, flags = program[:at], s.earlier[at:]
	}
	return quote(program) + flags + " " + quote(script)
}
