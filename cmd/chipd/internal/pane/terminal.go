package pane

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// The keys that are not text.
const (
	keyUp, keyDown = "\x1b[A", "\x1b[B"
	keyEnter       = "\r"
	keyEscape      = "\x1b"
	keyBackspace   = "\x7f"
	keyInterrupt   = "\x03"
	keyEndOfFile   = "\x04"
	keyEraseLine   = "\x15"
	keyHangUp      = "" // the terminal is gone
)

// terminal is stdin and stdout, as a screen of lines and a source of keys.
type terminal struct {
	modes *term.State // to restore, while the screen is ours
	shown []string

	read    chan []byte
	reading bool
	partial string // the start of a key whose rest is yet to be read
}

func newTerminal() *terminal { return &terminal{read: make(chan []byte, 1)} }

// enter turns to the alternate screen, without a cursor.
func (t *terminal) enter() (err error) {
	if t.modes, err = term.MakeRaw(int(os.Stdin.Fd())); err == nil {
		fmt.Print("\x1b[?1049h\x1b[?25l")
		t.forget()
	}
	return err
}

// enterAfterKey leaves what another program has printed in view until then.
func (t *terminal) enterAfterKey() error {
	modes, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return err
	}
	t.keysOf(<-t.input())
	_ = term.Restore(int(os.Stdin.Fd()), modes) // enter fails alike
	return t.enter()
}

// leave may be repeated.
func (t *terminal) leave() {
	if t.modes != nil {
		fmt.Print("\x1b[?25h\x1b[?1049l")
		_ = term.Restore(int(os.Stdin.Fd()), t.modes) // it fails only if the terminal is gone
		t.modes = nil
	}
}

// show writes the lines that differ from those on the screen.
func (t *terminal) show(lines []string) {
	var out strings.Builder
	for i, line := range lines {
		if i >= len(t.shown) || line != t.shown[i] {
			fmt.Fprintf(&out, "\x1b[%dH%s\x1b[K", i+1, line)
		}
	}
	fmt.Print(out.String())
	t.shown = lines
}

// forget has the next show write every line.
func (t *terminal) forget() { t.shown = nil }

// input receives what is typed next, which must go to keysOf. Nothing is read
// between that and the next call, so another program can have the terminal then.
func (t *terminal) input() <-chan []byte {
	if !t.reading {
		t.reading = true
		go func() {
			buffer := make([]byte, 4096)
			n, _ := os.Stdin.Read(buffer) // it reads nothing only at the end
			t.read <- buffer[:n]
		}()
	}
	return t.read
}

// keysOf returns each character or escape sequence, in one spelling.
func (t *terminal) keysOf(read []byte) (keys []string) {
	t.reading = false
	if len(read) == 0 {
		return []string{keyHangUp}
	}
	spelling := strings.NewReplacer("\x1bO", "\x1b[", "\r\n", keyEnter, "\n", keyEnter, "\b", keyBackspace)
	text := spelling.Replace(t.partial + string(read))
	for utf8.FullRuneInString(text) {
		_, size := utf8.DecodeRuneInString(text)
		if rest, isSequence := strings.CutPrefix(text, "\x1b["); isSequence {
			size = len("\x1b[") + 1 + slices.IndexFunc([]byte(rest), func(b byte) bool { return b >= '@' })
		}
		keys, text = append(keys, strings.ToValidUTF8(text[:size], "\uFFFD")), text[size:]
	}
	t.partial = text
	return keys
}
