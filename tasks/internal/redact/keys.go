package redact

import "bytes"

const (
	keyAnchor    = "BEGIN "
	keyPatience  = 5  // lines without key material, such as headers, that end a block
	keyLineLen   = 40 // bytes of base64 that make a line key material wherever they start
	keyMinRun    = 16 // bytes of base64 that do so right after the BEGIN marker
	keyColumnGap = 2  // how far a growing line number or a diff's sign may shift a line
)

// A keyBlock follows a private key from its BEGIN marker on. Only lines that
// look like key material are masked, so a block without an end hides no other
// output. The zero value is outside a block.
type keyBlock struct {
	patience int  // lines without key material still to be looked at
	column   int  // where the latest key material started in its line
	more     bool // the latest line was the marker or a full line of the key
}

func (k *keyBlock) open() bool { return k.patience > 0 }

// begin looks at a text that starts with keyAnchor. It finds a key that goes
// on in the same line, with spaces or escapes for its newlines.
func (k *keyBlock) begin(text []byte) finding {
	n := (upper | digit | space).run(text[:min(len(text), 64)])
	if !bytes.Contains(text[:n], []byte("PRIVATE KEY")) || !hasPrefix(text[n:], "----") {
		return finding{}
	}
	start := n + dash.run(text[n:min(len(text), n+5)])
	rest := text[start:]
	end := 0
	for end < len(rest) && rest[end] != '\n' && !hasPrefix(rest[end:], "----") {
		end++
	}
	if hasPrefix(bytes.TrimLeft(rest[end:], "- "), "END ") {
		*k = keyBlock{}
	} else {
		*k = keyBlock{patience: keyPatience, more: true}
		end = inlineKeyLen(rest)
	}
	return verdict(text, start, start, start+end, longestBase64(rest[:end]) >= keyMinRun)
}

// inlineKeyLen returns the length of the key material at the start of text.
func inlineKeyLen(text []byte) int {
	end := (base64 | backslash).run(text)
	for hasPrefix(text[end:], " ") {
		n := base64.run(text[end+1:])
		if n < keyMinRun {
			break
		}
		end += 1 + n
	}
	return end
}

func longestBase64(text []byte) (longest int) {
	for len(text) > longest {
		n := base64.run(text)
		longest = max(longest, n)
		text = text[min(n+1, len(text)):]
	}
	return longest
}

// line looks at a text that starts with a line inside a block. The key
// material may have a prefix, as from a diff or a logger, and be quoted.
func (k *keyBlock) line(text []byte) finding {
	line, _, finished := bytes.Cut(text, []byte("\n"))
	line, last := cutEndMarker(line)
	start, end := lastBase64(line)
	run := line[start:end]
	aligned := k.more && max(start-k.column, k.column-start) <= keyColumnGap
	mixed := capitals(run) > len(run)/6
	secret := mixed && (len(run) >= keyLineLen || k.more && len(run) >= keyMinRun) || aligned && continuesKey(run)

	switch {
	case last:
		*k = keyBlock{}
	case secret:
		*k = keyBlock{patience: keyPatience, column: start, more: len(run) >= keyMinRun}
	default:
		*k = keyBlock{patience: k.patience - 1}
	}
	if secret || !finished && upper.occursIn(run) {
		return verdict(text, start, start, end, secret)
	}
	return finding{}
}

// cutEndMarker returns what stands before an END marker, if the line has one.
func cutEndMarker(line []byte) (before []byte, found bool) {
	for _, marker := range [...]string{"-----END ", "---- END "} {
		if before, _, found := bytes.Cut(line, []byte(marker)); found {
			return before, true
		}
	}
	return line, false
}

// lastBase64 finds the base64 at the end of a line, before any closing quotes.
func lastBase64(line []byte) (start, end int) {
	if quote := bytes.LastIndexAny(line, "\"'`"); quote >= 0 && !alnum.occursIn(line[quote:]) {
		line = line[:quote]
	}
	line = bytes.TrimRight(bytes.TrimSuffix(line, []byte(carriageReturn)), " \t\r\\$")
	line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte(`\n`)), []byte(`\r`))
	return len(line) - base64.runAtEnd(line), len(line)
}

// continuesKey tells a further line of a key, such as the short last one, from
// what follows a key that was cut off: "Done", "PASS", a path or a hash.
func continuesKey(run []byte) bool {
	switch {
	case len(run) < minPrefix:
		return false
	case len(run) < keyMinRun:
		return run[len(run)-1] == '=' || upper.occursIn(run[1:]) && !upper.all(run)
	default:
		return bytes.Count(run, []byte("/")) <= len(run)/16 && len(bytes.Trim(run, "0123456789abcdef")) > 0
	}
}
