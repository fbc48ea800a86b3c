package tasks

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/chipd/chipd/tasks/internal/redact"
)

const (
	maxInherited  = 64       // typed secrets that pass to a leftover task
	maxSecretLine = 64 << 10 // a longer line of secret input is masked in parts
)

// secrets masks a task's text, and learns from what is typed.
type secrets struct {
	*redact.Masker
	entered []string
	learned []string // variables that the command has set, as "NAME=value"
	line    []byte   // the unfinished line of secret input
}

func newSecrets(env []string) secrets { return secrets{Masker: redact.New(env)} }

// typed takes note of input. A terminal view sends a secret key by key, so
// keys are put together into lines. Hidden input counts once its line is
// complete, as the command cannot read it any sooner; input that is only marked
// secret may be echoed, and so counts at once.
func (s *secrets) typed(in Input, hidden bool) {
	if !hidden && !in.Secret {
		s.endLine()
		return
	}
	if in.Secret && utf8.RuneCountInString(in.Text) > 1 {
		s.add(in.Text)
	}
	for _, key := range []byte(in.Text) {
		s.press(key)
	}
	unfinished := s.line[bytes.LastIndexByte(s.line, '\n')+1:]
	switch {
	case in.EOF || len(unfinished) > maxSecretLine:
		s.endLine()
		return
	case hidden:
		s.add(string(s.line[:len(s.line)-len(unfinished)]))
	default:
		s.add(string(s.line))
	}
	s.line = bytes.Clone(unfinished)
}

// press edits the line as the terminal does. Finished lines stay in it, to be
// added together, since each addition rebuilds the masker's index.
func (s *secrets) press(key byte) {
	switch key {
	case '\r', '\x04':
		s.line = append(s.line, '\n')
	case '\x03', '\x15': // Ctrl-C and Ctrl-U discard the line
		s.line = s.line[:bytes.LastIndexByte(s.line, '\n')+1]
	case '\x7f':
		if last, size := utf8.DecodeLastRune(s.line); last != '\n' {
			s.line = s.line[:len(s.line)-size]
		}
	default:
		s.line = append(s.line, key)
	}
}

func (s *secrets) endLine() {
	s.add(string(s.line))
	s.line = nil
}

func (s *secrets) add(secret string) {
	if secret == "" {
		return
	}
	s.Add(secret)
	s.entered = append(s.entered[max(len(s.entered)+1-maxInherited, 0):], secret[:min(len(secret), maxSecretLine)])
}

// learn masks the secrets among a running command's variables.
func (o *output) learn(variables []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.live != nil {
		o.live.secrets.learn(variables)
	}
}

func (s *secrets) learn(variables []string) {
	for _, entry := range s.AddVariables(variables) {
		if len(s.learned) < maxInherited && !slices.Contains(s.learned, entry) {
			s.learned = append(s.learned, entry)
		}
	}
}

func (s *secrets) inherit(parent *secrets) {
	s.learn(parent.learned)
	for _, secret := range parent.entered {
		s.add(secret)
	}
}

// Mask hides in a text the secrets that a task with the environment would hide.
func Mask(env []string, text string) string {
	return redact.New(env).Text(text)
}
