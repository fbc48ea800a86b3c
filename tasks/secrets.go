package tasks

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/tasks/internal/redact"
)

const (
	maxInherited  = 64       // typed secrets that pass to a leftover task, and as many variables
	maxSecretLine = 64 << 10 // a longer line of secret input is masked in parts
	minHalf       = 4        // bytes of a half of a secret that is masked by itself

	erasingKeys = "\x15\x17\x7f\b"

	// The echo of a secret is sought this many lines beyond the screen's: after its Enter, and until then.
	echoLines, openEchoLines = 3, 200
)

// keySequence matches what an arrow key sends, the brackets of a paste, and the like.
var keySequence = lazy.Regexp(`\x1b(\[[0-?]*[ -/]*[@-~]|O[@-~])`)

// secrets masks a task's text, and learns from what is typed and what its command sets.
// It is guarded by the output's lock.
type secrets struct {
	masker  *redact.Masker
	echo    redact.Echo // goes over what the masker gives
	copy    *maskedCopy // of an Exec's output, which must hide the same; else nil
	entered []string
	learned []string // variables, as "NAME=value"
	line    secretLine
	answer  answer
}

// secretLine is a line of secret input that is being typed. A terminal view sends it key
// by key, and it stays secret until its end, whatever the prompt does meanwhile.
type secretLine struct {
	open     bool
	text     []byte
	starred  bool // only its stars show that it is secret
	echoed   bool // the terminal may have shown some of it
	lapsedAt int  // where its prompt ceased to be secret, so that two readers may each have a half; else 0
}

func newSecrets(env []string) secrets { return secrets{masker: redact.New(env)} }

// Mask hides in a text the secrets that a task with the environment would hide.
func Mask(env []string, text string) string {
	if text == "" { // which spares learning them
		return ""
	}
	return redact.New(env).Text(text)
}

// typed runs enqueue, which must not block, and takes note of input that it accepts before
// any echo of it can arrive. hidden says that echo is off in line mode.
func (o *output) typed(in Input, hidden bool, enqueue func() error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.live == nil {
		return nil
	}
	defer o.live.secrets.copy.pause()()
	if err := enqueue(); err != nil {
		return err
	}
	// The screen is asked, since a person may type before the prompt is reported.
	secret := in.Secret || hidden || o.questionLocked().WantsSecret()
	if s := &o.live.secrets; secret || s.line.open {
		s.answer = answer{}
		s.typed(in, secret, hidden, o.unsettled())
	} else {
		s.answer.typed(keysOf(in), sync.OnceValue(func() string { return o.live.screen.Cursor().Line }))
	}
	o.live.answered = in.endsLine()
	o.noteEvent()
	return nil
}

// typed edits the line as the terminal does. If the input is not secret itself, it counts up to the open line's end.
func (s *secrets) typed(in Input, secret, hidden bool, screen []byte) {
	var finished []byte // added together, since each addition rebuilds the masker's index
	screenLines := bytes.Count(screen, []byte("\n")) + 1
	if !secret && !s.line.starred && s.line.lapsedAt == 0 {
		s.line.lapsedAt = len(s.line.text)
	}
	if !hidden && !s.line.echoed {
		s.echo.Begin(screen)
	}
	echoed := s.line.echoed || !hidden
	expect := func(lines int) {
		if echoed && len(s.line.text) > 0 {
			s.echo.Expect(s.line.text, screenLines+lines)
		}
	}
	keys := keysOf(in)
	for i := 0; i < len(keys) && (secret || s.line.open); i++ {
		switch key := keys[i]; key {
		case '\r', '\n', '\x04':
			expect(echoLines)
			finished, s.line = s.line.appendTo(finished), secretLine{}
		case '\x03':
			expect(echoLines)
			s.line = secretLine{}
		default:
			if strings.IndexByte(erasingKeys, key) >= 0 {
				expect(openEchoLines) // what it erases may still show
			}
			s.line.open, s.line.echoed, s.line.text = true, echoed, press(s.line.text, key)
		}
	}
	expect(openEchoLines)
	if tooLong := len(s.line.text) > maxSecretLine; tooLong || in.Secret && len(keys) >= minHalf {
		finished = append(finished, s.line.text...) // it may be all, for a program that wants no Enter
		if tooLong {
			s.line.text = nil
		}
	}
	s.add(string(finished))
}

// keysOf returns the input's characters and control keys.
func keysOf(in Input) string {
	keys := keySequence().ReplaceAllString(in.Text, "")
	if in.EOF {
		keys += "\x04"
	}
	return keys
}

// press returns the line after a key that does not end it.
func press(line []byte, key byte) []byte {
	switch key {
	case '\x15': // Ctrl-U
		return nil
	case '\x17': // Ctrl-W
		return line[:bytes.LastIndexByte(bytes.TrimRight(line, " "), ' ')+1]
	case '\x7f', '\b':
		_, size := utf8.DecodeLastRune(line)
		return line[:len(line)-size]
	default:
		return append(line, key)
	}
}

// appendTo appends the secrets that the line holds, each with a newline.
func (l secretLine) appendTo(secrets []byte) []byte {
	at := min(l.lapsedAt, len(l.text))
	for _, half := range [][]byte{l.text[:at], l.text[at:]} {
		if at > 0 && len(half) >= minHalf {
			secrets = append(append(secrets, half...), '\n')
		}
	}
	return append(append(secrets, l.text...), '\n')
}

func (s *secrets) add(secret string) {
	if secret == "" {
		return
	}
	s.masker.Add(secret)
	s.copy.add(secret)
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
	for _, entry := range s.masker.AddVariables(variables) {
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
	s.copy = parent.copy
}

// setEnvironment replaces the secrets, before there is any output, and masks the
// spec's texts anew. It reports false if the output has finished.
func (o *output) setEnvironment(env []string, spec *Spec) (command, intent string, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.live == nil {
		return "", "", false
	}
	o.live.secrets = newSecrets(env)
	return o.live.secrets.masker.Text(spec.Command), o.live.secrets.masker.Text(spec.Intent), true
}

// mask may be called only before finish.
func (o *output) mask(text string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.live.secrets.masker.Text(text)
}
