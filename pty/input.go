package pty

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// MaxInput is how many bytes may wait to be typed into one terminal.
const MaxInput = 1 << 20

var errInputFull = errors.New("too much input is waiting")

// lineEnds are the keys after which the kernel's unfinished line is empty:
// Return in both forms, Ctrl-C, Ctrl-D and Ctrl-U.
const lineEnds = "\n\r\x03\x04\x15"

type keys struct {
	text string
	eof  bool
}

// size counts end-of-file too, so that those cannot pile up either.
func (k keys) size() int { return max(len(k.text), 1) }

type keyboard struct {
	lineLength int         // of the unfinished line in the kernel; the typist's alone
	typed      atomic.Bool // keys were pressed since the last Observe

	typing  sync.Mutex
	queue   []keys // the typist runs while there are any
	queued  int
	stopped bool
}

// Type queues text to be typed, then end-of-file if asked, and returns at
// once. It takes all of the text or, if that would exceed MaxInput, none.
func (t *Terminal) Type(text string, eof bool) error {
	next := keys{text, eof}
	t.typing.Lock()
	defer t.typing.Unlock()
	if t.queued+next.size() > MaxInput {
		return errInputFull
	}
	if t.stopped {
		return nil
	}
	t.queue, t.queued = append(t.queue, next), t.queued+next.size()
	if len(t.queue) == 1 {
		t.workers.Go(func() { t.typeFrom(next) })
	}
	return nil
}

func (t *Terminal) stopTyping() {
	t.typing.Lock()
	defer t.typing.Unlock()
	t.stopped = true
}

// typeFrom is the typist: it empties the queue, whose head is next.
func (t *Terminal) typeFrom(next keys) {
	for more := true; more; {
		t.press(next)
		t.typed.Store(true)
		t.typing.Lock()
		t.queue[0], t.queued = keys{}, t.queued-next.size()
		t.queue = t.queue[1:]
		if more = len(t.queue) > 0; more {
			next = t.queue[0]
		}
		t.typing.Unlock()
	}
}

// press blocks while the command does not read, until the terminal closes.
func (t *Terminal) press(k keys) {
	for rest := k.text; rest != ""; {
		var piece []byte
		piece, rest = t.nextPiece(rest)
		if _, err := t.master.Write(piece); err != nil {
			return
		}
	}
	if k.eof {
		modes := t.modes()
		eof := []byte{modes.Cc[unix.VEOF]}
		if t.lineLength > 0 && modes.Lflag&unix.ICANON != 0 {
			eof = append(eof, eof[0]) // the first only hands over the unfinished line
		}
		t.lineLength = 0
		_, _ = t.master.Write(eof) // fails only once nobody could read it
	}
}

// nextPiece takes what can be written next. In line mode, a line that the
// kernel would cut is handed over in parts with the end-of-file character.
func (t *Terminal) nextPiece(text string) (piece []byte, rest string) {
	modes := t.modes()
	n := min(len(text), maxLine)
	if modes.Lflag&unix.ICANON == 0 {
		t.lineLength = 0
		return []byte(text[:n]), text[n:]
	}
	for _, key := range []byte(text[:n]) {
		switch {
		case strings.IndexByte(lineEnds, key) >= 0:
			t.lineLength = 0
		case t.lineLength == maxLine:
			piece, t.lineLength = append(piece, modes.Cc[unix.VEOF]), 1
		default:
			t.lineLength++
		}
		piece = append(piece, key)
	}
	return piece, text[n:]
}
