package tasks

import (
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chipd/chipd/internal/verbatim"
	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/redact"
)

// joinsRows decides whether a newline at the terminal's right edge only wraps a line.
// The bytes do not say. So it does where it would hide a secret from masking, and on
// Windows, whose console wraps that way, also where it cuts a word. It needs o.mu.
func (o *output) joinsRows(before, after []byte) bool {
	return runtime.GOOS == "windows" && cutsWord(before, after) || o.live.secrets.masker.Straddles(before, after)
}

func cutsWord(before, after []byte) bool {
	inWord := func(c rune, _ int) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
	return inWord(utf8.DecodeLastRune(before)) && inWord(utf8.DecodeRune(after))
}

// differences says how the text so far differs from what the command wrote.
func (o *output) differences() verbatim.Differences {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.live == nil {
		return o.differed
	}
	return o.live.differences()
}

func (l *liveOutput) differences() (d verbatim.Differences) {
	if l.pipe != nil {
		d = l.pipe.Differences()
	} else {
		d = l.screen.Differences()
	}
	d.Masked = l.secrets.masker.HasMasked() || l.secrets.echo.HasMasked()
	return d
}

// differences are those of the output of the task, which was in that state just now.
// Call it after taking the view that they are to describe.
func (t *Task) differences(s Snapshot) verbatim.Differences {
	if s.Outcome != nil {
		return s.Outcome.Differences
	}
	return t.output.differences()
}

// differencesOf narrows those of an output down to a text with its lines after the one with the number.
func differencesOf(text string, after int, all verbatim.Differences) verbatim.Differences {
	all.Masked = all.Masked && strings.Contains(text, redact.Mask)
	return all.After(after)
}

// Differences says how a text that has the task's output from the line with the
// number on differs from what the command wrote.
func (t *Task) Differences(text string, fromLine int) verbatim.Differences {
	return differencesOf(text, max(fromLine-1, 0), t.differences(t.Snapshot()))
}

// result returns the output in the view since the cursor, of the task in that state.
func (t *Task) result(s Snapshot, view linelog.View, since linelog.Cursor) Result {
	return Result{Task: s, ByModel: t.byModel, Partial: !since.AtStart(), Differences: t.differences(s).After(since.Last()), view: view, since: since}
}

// Masked reports whether a secret has been replaced in the task's output.
func (t *Task) Masked() bool { return t.differences(t.Snapshot()).Masked }
