package redact

import (
	"bytes"
	"strings"
)

const (
	credential    = base64 | dash | dot
	maxSeparator  = 8
	maxName       = 64
	maxPortDigits = 5
)

// labelled matches the value after a label such as "x-api-key", if it has at
// least minLen bytes and does not look like a name.
func labelled(minLen int) matcher {
	return func(_, text []byte, n int) finding {
		start := skipSeparator(text, n)
		if start == n && text[n-1] != '/' {
			return finding{}
		}
		end := start + credential.run(text[start:])
		value := text[start:end]
		isName := len(value) <= maxName && !digit.occursIn(value) && !hasRandomRun(value, 12)
		return verdict(text, start, start, end, len(value) >= minLen && !isName)
	}
}

// authorization matches the credentials in an HTTP Authorization header, as
// curl, JSON or a program's source would write it.
func authorization(_, text []byte, n int) finding {
	from := skipSeparator(text, n)
	to := from + letter.run(text[from:])
	if !bytes.ContainsAny(text[n:from], ":=,") || !hasPrefix(text[to:], " ") || !isScheme(text[from:to]) {
		return finding{}
	}
	start := to + space.run(text[to:])
	end := start + credential.run(text[start:])
	value := text[start:end]
	return verdict(text, start, start, end, len(value) >= 16 || len(value) >= minValue && !(lower|dot).all(value[1:]))
}

func isScheme(word []byte) bool {
	for _, scheme := range [...]string{"bearer", "basic", "token", "bot", "apikey", "negotiate"} {
		if bytes.EqualFold(word, []byte(scheme)) {
			return true
		}
	}
	return false
}

// skipSeparator returns the position after what stands between a label and its value.
func skipSeparator(text []byte, p int) int {
	limit := min(p+maxSeparator, len(text))
	for p < limit && strings.IndexByte(" \t:=,>\"'\\[]", text[p]) >= 0 {
		p++
	}
	return p
}

// urlPassword matches the password in "://user:password@host". People leave
// characters such as @, # and / unescaped in it, so it is more lenient than a
// URL parser.
func urlPassword(_, text []byte, n int) finding {
	colon := n + urlRun(text[n:], ":/?#[")
	if !hasPrefix(text[colon:], ":") {
		return finding{}
	}
	start := colon + 1
	rest := text[start:]
	if startsWithPort(rest) {
		return finding{}
	}
	end := urlRun(rest, "/")
	at := bytes.LastIndexByte(rest[:end], '@')
	if at < 0 && bytes.IndexByte(text[:colon], '@') < 0 {
		end += urlRun(rest[end:], "@:")
		if hasPrefix(rest[end:], "@") && rest[end-1] != '/' {
			at = end
		}
	}
	switch {
	case at > 0 && !isPlaceholder(rest[:at]) && !hasPrefix(rest[at:], "@sha256:"):
		return found(start, start+at)
	case at < 0 && end == len(rest) && (letter.occursIn(rest) || digit.run(rest) > maxPortDigits):
		return openAt(start)
	default:
		return finding{}
	}
}

// startsWithPort reports whether what follows a colon is a port, or none as
// in "file://C:/", and then the rest of a URL.
func startsWithPort(text []byte) bool {
	n := digit.run(text)
	after := text[n:]
	return n <= maxPortDigits && (hasPrefix(after, "/") || n > 0 && (hasPrefix(after, "?") || hasPrefix(after, "#")))
}

// urlRun returns how many bytes at the start of text can be in a URL and are not in stop.
func urlRun(text []byte, stop string) int {
	for i, b := range text {
		if !(alnum | dot | dash).has(b) && (b <= ' ' || strings.IndexByte("\"<>`", b) >= 0 || strings.IndexByte(stop, b) >= 0) {
			return i
		}
	}
	return len(text)
}

// isPlaceholder reports whether a password is a shell variable such as ${DB_PASSWORD}.
func isPlaceholder(password []byte) bool {
	name, ok := bytes.CutPrefix(password, []byte("$"))
	name = bytes.Trim(name, "{}")
	return ok && upper.run(name) > 0 && (upper | digit | dash).all(name)
}
