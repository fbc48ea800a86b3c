package pty

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
)

// MaxInput is how many bytes may wait to be typed into one terminal.
const MaxInput = 1 << 20

var (
	errInputFull = errors.New("too much input is waiting")
	errNoInput   = errors.New("the command has no terminal")
)

// lineEnds are the keys after which the kernel's unfinished line is empty:
// Return in both forms, Ctrl-C, Ctrl-D and Ctrl-U.
const lineEnds = "\n\r\x03\x04\x15"

// Type queues text to be typed, then end-of-file if asked, and returns at
// once. It takes all of the text or, if that would exceed MaxInput, none.
func (t *Terminal) Type(text string, eof bool) error {
	t.custody.keep()
	return t.keyboard.enqueue(keys{text, eof})
}

type keys struct {
	text string
	eof  bool
}

// size counts end-of-file too, so that those cannot pile up either.
func (k keys) size() int { return max(len(k.text), 1) }

// keyboard types into a device, on a goroutine that runs while anything is queued.
type keyboard struct {
	device     device
	typist     sync.WaitGroup
	lineLength int         // of the unfinished line in the kernel; the typist's alone
	typed      atomic.Bool // keys were pressed since the last Observe

	mu      sync.Mutex // nothing blocks under it
	queue   []keys     // its head is being typed
	queued  int
	stopped bool
}

func (k *keyboard) enqueue(next keys) error {
	if !k.device.isTerminal() {
		return errNoInput
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.queued+next.size() > MaxInput {
		return errInputFull
	}
	if k.stopped {
		return nil
	}
	k.queue = append(k.queue, next)
	k.queued += next.size()
	if len(k.queue) == 1 {
		k.typist.Go(func() { k.typeFrom(next) })
	}
	return nil
}

// stop drops later input, and waits for the typist. The device must be closed.
func (k *keyboard) stop() {
	k.mu.Lock()
	k.stopped = true
	k.mu.Unlock()
	k.typist.Wait()
}

// typeFrom empties the queue, whose head is next.
func (k *keyboard) typeFrom(next keys) {
	for more := true; more; next, more = k.advance() {
		k.press(next)
		k.typed.Store(true)
	}
}

// advance drops the head of the queue, and returns the new one.
func (k *keyboard) advance() (next keys, ok bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.queued -= k.queue[0].size()
	k.queue[0] = keys{}
	k.queue = k.queue[1:]
	if len(k.queue) == 0 {
		return keys{}, false
	}
	return k.queue[0], true
}

// press blocks while the command does not read, until the terminal closes.
func (k *keyboard) press(next keys) {
	for rest := next.text; rest != ""; {
		var piece []byte
		piece, rest = k.nextPiece(rest)
		if k.device.write(piece) != nil {
			return
		}
	}
	if next.eof {
		modes := k.device.modes()
		eof := []byte{modes.eof}
		if k.lineLength > 0 && modes.lines {
			eof = append(eof, modes.eof) // the first only hands over the unfinished line
		}
		k.lineLength = 0
		_ = k.device.write(eof) // fails only once nobody could read it
	}
}

// nextPiece takes what can be written next. In line mode, a line that the
// kernel would cut is handed over in parts with the end-of-file character.
func (k *keyboard) nextPiece(text string) (piece []byte, rest string) {
	modes := k.device.modes()
	n := min(len(text), maxLine)
	if !modes.lines {
		k.lineLength = 0
		return []byte(text[:n]), text[n:]
	}
	for _, key := range []byte(text[:n]) {
		switch {
		case strings.IndexByte(lineEnds, key) >= 0:
			k.lineLength = 0
		case k.lineLength == maxLine:
			piece = append(piece, modes.eof)
			k.lineLength = 1
		default:
			k.lineLength++
		}
		piece = append(piece, key)
	}
	return piece, text[n:]
}
