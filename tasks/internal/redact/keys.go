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
	if bytes.Contains(line, []byte("-END ")) || bytes.Contains(line, []byte("- END ")) {
		k.patience = 0
		if line = line[:bytes.Index(line, []byte("END "))]; len(line) == 0 {
			return finding{}
		}
		line = bytes.TrimRight(line, "-")
	}
	start, end := lastBase64(line)
	run := line[start:end]
	aligned := k.more && max(start-k.column, k.column-start) <= keyColumnGap

	full := len(run) >= keyLineLen && (upper.occursIn(run) || len(run) > keyLineLen)
	if full || aligned && looksEncoded(run) {
		if k.open() {
			k.patience = keyPatience
		}
		k.column, k.more = start, len(run) >= keyMinRun
		return found(start, end)
	}
	k.patience = max(k.patience-1, 0)
	k.more = false
	if !finished && aligned && upper.occursIn(run) {
		return verdict(text, start, start, end, false)
	}
	return finding{}
}

// lastBase64 finds the base64 at the end of a line, before any closing quotes.
func lastBase64(line []byte) (start, end int) {
	if quote := bytes.LastIndexAny(line, "\"'`"); quote >= 0 && !alnum.occursIn(line[quote:]) {
		line = line[:quote]
	}
	line = bytes.TrimRight(line, " \t\r\\$")
	line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte(`\n`)), []byte(`\r`))
	start = len(line)
	for start > 0 && base64.has(line[start-1]) {
		start--
	}
	return start, len(line)
}

// looksEncoded tells the short last line of a key from a word such as "Done" or "PASS".
func looksEncoded(run []byte) bool {
	if len(run) < minPrefix {
		return false
	}
	return run[len(run)-1] == '=' || upper.occursIn(run[1:]) && !upper.all(run) || len(run) >= keyMinRun && upper.occursIn(run)
}
