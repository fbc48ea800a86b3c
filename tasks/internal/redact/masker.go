// Package redact masks secrets in a command's output and in texts about it.
//
// Masking is best effort. It covers known values, well-known token shapes,
// private keys and passwords in URLs, and never changes the number of lines.
package redact

import "slices"

// Mask stands in the place of a secret.
const Mask = "[redacted]"

// A Masker masks the texts of one command. It is not safe for concurrent use.
type Masker struct {
	secrets secrets
	stream  stream
	masked  bool // see HasMasked
	scratch []byte
}

// New returns a Masker that knows the values of the secret-looking variables
// in env, whose entries have the form "NAME=value".
func New(env []string) *Masker {
	m := &Masker{secrets: secrets{filter: builtin().filter}}
	m.AddVariables(env)
	return m
}

// AddVariables masks the values of further secret-looking variables from now on, in withheld
// text too. It returns the entries that are such. Those that it knows already cost nothing.
func (m *Masker) AddVariables(env []string) (secret []string) {
	for _, entry := range env {
		if value, ok := secretValue(entry); ok {
			m.secrets.addVariable(value)
			secret = append(secret, entry)
		}
	}
	return secret
}

// IsSecretName reports whether a variable of this name may hold a secret.
func IsSecretName(name string) bool { return kindOf([]byte(name)) != plainName }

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

// Peek appends the withheld tail and then live to dst, masked, and leaves the
// stream as it is. If the last line is unfinished and ends in four or more characters
// that could be the start of a secret, they are left out.
func (m *Masker) Peek(dst, live []byte) []byte {
	s := m.stream
	s.buf, s.spans = slices.Clone(s.buf), slices.Clone(s.spans)
	dst = s.feed(dst, live, &m.secrets)
	dst = s.render(dst, s.find(len(s.buf), &m.secrets))
	m.masked = m.masked || s.hasMasked
	return dst
}

// Flush ends the stream and appends the withheld tail to dst, masked. The
// Masker can then serve a new stream with the same secrets.
func (m *Masker) Flush(dst []byte) []byte {
	dst = m.stream.flush(dst, &m.secrets)
	m.masked, m.stream = m.HasMasked(), stream{}
	return dst
}

// HasMasked reports whether Append, Peek or Flush has ever given a mask.
func (m *Masker) HasMasked() bool { return m.masked || m.stream.hasMasked }

// Straddles reports whether a secret runs from one text into the next when they are
// joined, or whether the second then has a secret that it does not show alone.
func (m *Masker) Straddles(before, after []byte) bool {
	m.scratch = append(append(m.scratch[:0], before...), after...)
	joined := m.spans(m.scratch)
	later := slices.IndexFunc(joined, func(c span) bool { return c.end > len(before) })
	return later >= 0 && (joined[later].start < len(before) || len(joined)-later > len(m.spans(after)))
}

// spans returns the secrets in a text that stands alone.
func (m *Masker) spans(text []byte) []span {
	s := stream{buf: text}
	s.find(len(text), &m.secrets)
	return s.spans
}

// Text masks a text that stands alone, whatever the state of the stream.
func (m *Masker) Text(text string) string {
	var s stream
	dst := s.feed(make([]byte, 0, len(text)), []byte(text), &m.secrets)
	return string(s.flush(dst, &m.secrets))
}
