package pty

import (
	"errors"
	"sync"
	"sync/atomic"
)

// MaxInput is how many bytes may wait to be typed into one terminal.
const MaxInput = 1 << 20

var (
	errInputFull = errors.New("too much input is waiting")
	errNoInput   = errors.New("the command has no terminal")
)

// Type queues text to be typed, then end-of-file if asked, and returns at
// once. It takes all of the text or, if that would exceed MaxInput, none.
func (t *Terminal) Type(text string, eof bool) error {
	t.handle.keep()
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
