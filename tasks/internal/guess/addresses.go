package guess

import (
	"bytes"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	maxAddresses = 16 // the oldest makes room
	maxURLBytes  = 2048
)

// address is a printed URL that points at this machine.
type address struct {
	url  string
	port int
}

// Addresses holds the first URL that was printed for each port.
type Addresses []address

// Collect adds the local URLs in the text.
func (a *Addresses) Collect(text []byte) {
	for {
		at := bytes.Index(text, []byte("://"))
		if at < 0 {
			return
		}
		found, ok := localAddress(text[:at], text[at:])
		if ok && !slices.ContainsFunc(*a, func(known address) bool { return known.port == found.port }) {
			*a = append((*a)[max(len(*a)+1-maxAddresses, 0):], found)
		}
		text = text[at+len("://"):]
	}
}

// listenedOn returns the first whose port is among the ports, or the zero address.
func (a Addresses) listenedOn(ports []int) address {
	for _, printed := range a {
		if slices.Contains(ports, printed.port) {
			return printed
		}
	}
	return address{}
}

// localAddress reads the URL whose scheme ends before and whose rest starts with "://".
func localAddress(before, rest []byte) (address, bool) {
	scheme, port := "http", 80
	if bytes.HasSuffix(before, []byte("https")) {
		scheme, port = "https", 443
	} else if !bytes.HasSuffix(before, []byte(scheme)) {
		return address{}, false
	}
	rest = rest[:min(len(rest), maxURLBytes)]
	if end := bytes.IndexFunc(rest, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("\"'`<>(){}|\\", r) }); end >= 0 {
		rest = rest[:end]
	}
	text := scheme + strings.TrimRight(string(rest), ".,;:!?")
	if strings.Count(text, "]") > strings.Count(text, "[") {
		text = strings.TrimSuffix(text, "]") // as in "running on [http://127.0.0.1:8000]."
	}
	parsed, err := url.Parse(text)
	if err != nil || !isLocalHost(parsed.Hostname()) {
		return address{}, false
	}
	if given, err := strconv.Atoi(parsed.Port()); err == nil {
		port = given
	}
	return address{text, port}, true
}

func isLocalHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return strings.HasSuffix("."+strings.ToLower(host), ".localhost")
}
