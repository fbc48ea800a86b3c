package tasks

import (
	"hash/crc32"
	"slices"

	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/guess"
)

// screenState may be called only before finish. Its line is not masked.
func (o *output) screenState() guess.Screen {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.screenStateLocked()
}

func (o *output) screenStateLocked() guess.Screen {
	cursor := o.live.screen.Cursor()
	return guess.Screen{
		Events: o.events, Answered: o.live.answered,
		FullScreen: cursor.Alternate, CursorHidden: cursor.Hidden, CursorLine: cursor.Line,
	}
}

// question may be called only before finish.
func (o *output) question() guess.Question {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.questionLocked()
}

func (o *output) questionLocked() guess.Question {
	screen, masked, secrets := o.screenStateLocked(), o.unsettled(), &o.live.secrets
	screen.CursorLine = string(secrets.echo.Peek([]byte(secrets.masker.Text(screen.CursorLine))))
	return guess.QuestionOn(screen, o.log.View(masked), masked)
}

// wantsPaste reports whether a program that edits lines has asked to be told of pasted text.
func (o *output) wantsPaste() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.live == nil {
		return false
	}
	cursor := o.live.screen.Cursor()
	return cursor.BracketedPaste && !cursor.Alternate
}

// printedAddresses returns the local addresses in the text, in their order.
func (o *output) printedAddresses() guess.Addresses {
	o.mu.Lock()
	defer o.mu.Unlock()
	found := slices.Clone(o.live.addresses)
	found.Collect(o.unsettled())
	return found
}

// maxEmptyFrame is the most bytes that are suspected of changing nothing.
const maxEmptyFrame = 512

// frames tells when a full-screen program draws without changing its text. Some
// do that sixty times a second while they wait for a key.
type frames struct {
	sum   uint32 // of the text after the last write
	known bool
}

// repeat follows each write to the screen, and reports whether that left a full screen as it was.
func (f *frames) repeat(screen *pty.Screen, written int) bool {
	last := *f
	*f = frames{}
	if written <= maxEmptyFrame && screen.Cursor().Alternate {
		*f = frames{crc32.ChecksumIEEE(screen.Live(nil)), true}
	}
	return f.known && *f == last
}
