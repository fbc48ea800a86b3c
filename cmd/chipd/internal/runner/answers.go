package runner

import (
	"bufio"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/wire"
)

// maxAnswer is the most that is sent at one prompt; the rest goes to the next.
const maxAnswer = 64 << 10

// line is what was read from stdin for a prompt.
type line struct {
	text string
	eof  bool
}

// answers gives each prompt one line of stdin, which is not touched otherwise.
type answers struct {
	file       *os.File
	reader     *bufio.Reader
	terminal   bool
	showTyping func() // set while echo is off

	asking   *wire.Chip
	answered map[string]string // each task's last prompt that was answered
	read     chan line
	reading  bool // a line is being read, or waits in read
	ahead    int  // bytes of whole lines that were typed before any prompt, and are still unread
}

func newAnswers(file *os.File) *answers {
	return &answers{
		file: file, reader: bufio.NewReaderSize(file, maxAnswer), terminal: term.IsTerminal(int(file.Fd())),
		answered: map[string]string{}, read: make(chan line, 1),
	}
}

// choose returns the chip whose prompt is to be answered now, or nil. It stays
// with one until that is answered or has ended.
func (a *answers) choose(chips []wire.Chip) *wire.Chip {
	open := func(chip wire.Chip) bool { return chip.Prompt != nil && a.answered[chip.TaskID] != chip.Prompt.ID }
	if a.asking != nil && slices.ContainsFunc(chips, func(chip wire.Chip) bool { return open(chip) && chip.Prompt.ID == a.asking.Prompt.ID }) {
		return a.asking
	}
	var next *wire.Chip
	if i := slices.IndexFunc(chips, open); i >= 0 {
		next = &chips[i]
	}
	a.ask(next)
	return next
}

// ask turns to a chip's prompt; nil is none, and leaves the terminal as it was.
func (a *answers) ask(chip *wire.Chip) {
	a.asking = chip
	a.setEcho(chip == nil || !chip.Prompt.Secret)
	if chip != nil && !a.reading {
		a.reading = true
		go func() {
			text, err := a.reader.ReadSlice('\n')
			a.read <- line{string(text), err != nil && len(text) < maxAnswer}
		}()
	}
}

// setEcho drops a half-typed line when it turns echo on again, so that no part
// of a password goes to another prompt.
func (a *answers) setEcho(on bool) {
	if a.showTyping != nil {
		a.showTyping()
		a.showTyping = nil
	}
	if !on {
		a.showTyping = system.HideTyping(a.file)
	}
}

// typedAhead reports whether the person has pressed Enter since the last call,
// with no prompt to take the line. It stays in the terminal for the next one.
func (a *answers) typedAhead() bool {
	if !a.terminal || a.reading {
		return false
	}
	before := a.ahead
	a.ahead = system.TypedAhead(a.file)
	return a.ahead > before
}

// echoOf returns what the terminal has just shown of a line, and whether it has
// moved to the next row for it.
func (a *answers) echoOf(l line) (string, bool) {
	early := a.ahead > 0
	a.ahead = max(a.ahead-len(l.text), 0)
	if a.showTyping != nil {
		l.text = ""
	}
	return l.text, a.terminal && !early && !l.eof
}

// lines receives the next line. A piped one waits for its prompt.
func (a *answers) lines() <-chan line {
	if a.asking == nil && !a.terminal {
		return nil
	}
	return a.read
}

// take turns a line into the answer to the current prompt, if there still is one.
func (a *answers) take(l line) (wire.InputParams, bool) {
	chip := a.asking
	a.reading = false
	a.ask(nil)
	if chip == nil {
		return wire.InputParams{}, false
	}
	a.answered[chip.TaskID] = chip.Prompt.ID
	text, entered := strings.CutSuffix(strings.ToValidUTF8(l.text, "\uFFFD"), "\n")
	if entered {
		text = strings.TrimSuffix(text, "\r") + "\r" // what the Enter key sends; menus take nothing else
	}
	return wire.InputParams{TaskID: chip.TaskID, PromptID: chip.Prompt.ID, Secret: chip.Prompt.Secret, Text: text, EOF: l.eof}, true
}

// putBack keeps a piped line that was not delivered for the next prompt. A
// person typed theirs for that prompt alone.
func (a *answers) putBack(l line) {
	if !a.terminal {
		a.reading = true
		a.read <- l
	}
}
