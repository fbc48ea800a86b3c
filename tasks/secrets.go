package tasks

import (
	"unicode/utf8"

	"github.com/chipd/chipd/tasks/internal/redact"
)

const (
	maxInherited  = 64       // typed secrets that pass to a leftover task
	maxHiddenLine = 64 << 10 // a longer line of hidden input is masked in parts
)

// secrets masks a task's text, and learns from what is typed.
type secrets struct {
	*redact.Masker
	entered []string
	hidden  []byte // the unfinished line at a password prompt
}

func newSecrets(env []string) secrets { return secrets{Masker: redact.New(env)} }

// typed takes note of input. A terminal view sends a password key by key, so
// hidden input counts once its line is complete; the command cannot read it
// any sooner.
func (s *secrets) typed(in Input, hidden bool) {
	if !hidden {
		s.endHiddenLine()
		if in.Secret {
			s.add(in.Text)
		}
		return
	}
	for _, key := range []byte(in.Text) {
		switch key {
		case '\n', '\r', '\x04':
			s.endHiddenLine()
		case '\x03', '\x15': // Ctrl-C and Ctrl-U discard the line
			s.hidden = nil
		case '\x7f':
			_, size := utf8.DecodeLastRune(s.hidden)
			s.hidden = s.hidden[:len(s.hidden)-size]
		default:
			s.hidden = append(s.hidden, key)
		}
	}
	if in.EOF || len(s.hidden) > maxHiddenLine {
		s.endHiddenLine()
	}
}

func (s *secrets) endHiddenLine() {
	s.add(string(s.hidden))
	s.hidden = nil
}

func (s *secrets) add(secret string) {
	if secret == "" {
		return
	}
	s.Add(secret)
	s.entered = append(s.entered[max(len(s.entered)+1-maxInherited, 0):], secret[:min(len(secret), maxHiddenLine)])
}

func (s *secrets) inherit(parent *secrets) {
	for _, secret := range parent.entered {
		s.add(secret)
	}
}
