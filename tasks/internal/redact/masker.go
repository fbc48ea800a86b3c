// Package redact masks secrets in a command's output and in texts about it.
//
// Masking is best effort. It covers known values, well-known token shapes,
// private keys and passwords in URLs, and never changes the number of lines.
package redact

import "slices"

const mask = "[redacted]"

// A Masker masks the texts of one command. It is not safe for concurrent use.
type Masker struct {
	secrets secrets
	stream  stream
}

// New returns a Masker that knows the values of the secret-looking variables
// in env, whose entries have the form "NAME=value".
func New(env []string) *Masker {
	m := &Masker{secrets: secrets{filter: builtin().filter}}
	for _, entry := range env {
		if value, ok := secretValue(entry); ok {
			m.secrets.addVariable(value)
		}
	}
	return m
}

// Add masks each line of secret input from now on, in withheld text too. A
// line of under four characters is masked only where it stands as a word. The
// latest 1024 lines are remembered; a long one counts once for each KiB.
func (m *Masker) Add(secret string) {
	m.secrets.addTyped(secret)
}

// Append appends the next part of the stream to dst, masked. The text is clean
// UTF-8 in which "\n" ends a line. Up to 16 KiB of an unfinished line are
// withheld, from a character boundary on. The final result does not depend on
// how the stream is split.
func (m *Masker) Append(dst, text []byte) []byte {
	return m.stream.feed(dst, text, &m.secrets)
}

// Peek appends the withheld tail and then live to dst, masked, and changes
// nothing. If the last line is unfinished and ends in four or more characters
// that could be the start of a secret, they are left out.
func (m *Masker) Peek(dst, live []byte) []byte {
	s := m.stream
	s.buf, s.spans = slices.Clone(s.buf), slices.Clone(s.spans)
	dst = s.feed(dst, live, &m.secrets)
	return s.render(dst, s.find(len(s.buf), &m.secrets))
}

// Flush ends the stream and appends the withheld tail to dst, masked. The
// Masker can then serve a new stream with the same secrets.
func (m *Masker) Flush(dst []byte) []byte {
	return m.stream.flush(dst, &m.secrets)
}

// Text masks a text that stands alone, whatever the state of the stream.
func (m *Masker) Text(text string) string {
	var s stream
	dst := s.feed(make([]byte, 0, len(text)), []byte(text), &m.secrets)
	return string(s.flush(dst, &m.secrets))
}
