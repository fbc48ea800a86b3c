package redact

import (
	"bytes"
	"strings"
)

const maxPortDigits = 5

// urlPassword matches the password in "://user:password@host", and the token in
// "://token@host". People leave characters such as @, # and / unescaped in a
// password, so it is more lenient than a URL parser.
func urlPassword(before, text []byte, n int) finding {
	if end := n + base64URL.run(text[n:]); standsForAToken(text[end:]) && isGenerated(text[n:end], minKey) && !isTemplate(text[n:end]) {
		return found(n, end)
	}
	colon := n + urlRun(text[n:], ":/?#[")
	if !hasPrefix(text[colon:], ":") {
		return finding{}
	}
	user, start := text[n:colon], colon+1
	rest := text[start : start+urlRun(text[start:], "")]
	password := rest[:passwordLen(rest)]
	scheme := before[len(before)-letter.runAtEnd(before):]
	switch {
	case len(password) == 0:
		if start+len(rest) == len(text) && len(rest) > 0 && !startsWithPort(rest) {
			return openAt(start)
		}
		return finding{}
	case isAddress(user, password) || bytes.Equal(password, scheme) || !isPassword(user, password):
		return finding{}
	default:
		return found(start, start+len(password))
	}
}

// standsForAToken reports whether what follows a URL's user leaves it to that user to be the secret.
func standsForAToken(rest []byte) bool {
	return hasPrefix(rest, "@") || hasPrefix(rest, ":@") || hasPrefix(rest, ":x@") || hasPrefix(rest, ":x-oauth-basic@")
}

// passwordLen finds the @ before the host in what follows "user:". It returns 0 if there is none.
func passwordLen(rest []byte) (n int) {
	for at := bytes.IndexByte(rest, '@'); at >= 0; {
		after := rest[at+1:]
		next := bytes.IndexByte(after, '@')
		if hasPrefix(after, "sha256:") {
			return n
		}
		if next < 0 || startsWithHost(after[:next]) {
			return at
		}
		n, at = at, at+1+next
	}
	return 0
}

// startsWithHost reports whether what lies between two @ is a host and more of the URL.
func startsWithHost(text []byte) bool {
	host := text[:(lower | digit | dot | dash).run(text)]
	after := text[len(host):]
	if hasPrefix(after, ":") {
		return len(host) > 0 && len(after) > 1 && startsWithPort(after[1:])
	}
	if len(after) == 0 || strings.IndexByte(afterPort, after[0]) < 0 {
		return false
	}
	if string(host) == "localhost" || len(host) > minPrefix && dot.occursIn(host) {
		return true
	}
	// A bare name is more likely the middle of "p@ss/word", unless something explains the later @.
	odd, all := oddPairs(host)
	return all > 0 && odd == 0 && (after[len(after)-1] == '/' || bytes.ContainsAny(after, "=,;'"))
}

// afterPort are the characters that may follow a URL's host or port.
const afterPort = "/?#,;|)]'\\"

// startsWithPort reports whether what follows a colon is a port, or none as
// in "file://C:/", and then the rest of a URL or of a list.
func startsWithPort(text []byte) bool {
	n := digit.run(text)
	return hasPrefix(text, "/") || n > 0 && n <= maxPortDigits && (n == len(text) || strings.IndexByte(afterPort, text[n]) >= 0)
}

// isAddress reports whether what looks like a user and a password is a host, and
// a port or path that runs up to some later @.
func isAddress(user, password []byte) bool {
	if digit.all(password) {
		return false
	}
	isHost := string(user) == "localhost" || dot.occursIn(user) && !bytes.Contains(user, []byte("@")) || bytes.Contains(user, []byte("git@"))
	isMixed := isGenerated(password, minValue) && upper.occursIn(password)
	if startsWithPort(password) {
		port := password[:digit.run(password)]
		isUsual := len(port) == 0 || len(port) > 3 || string(port) == "80" || string(port) == "443"
		if isHost || isUsual && !isMixed {
			return true
		}
	}
	endsInSlash := password[len(password)-1] == '/'
	return (endsInSlash || isHost && bytes.Contains(password, []byte("/"))) && !isMixed
}

// urlRun returns how many bytes at the start of text can be in one URL and are not in stop.
func urlRun(text []byte, stop string) int {
	for i, b := range text {
		if nameChar.has(b) {
			continue
		}
		if b <= ' ' || b == '"' || b == '`' || strings.IndexByte(stop, b) >= 0 || hasPrefix(text[i:], "://") {
			return i
		}
	}
	return len(text)
}
