package tasks

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chipd/chipd/pty"
)

const (
	// listenerQuiet is how long a program that is not blocked in a read must have
	// been silent to count as waiting; a spinner's frames come faster.
	listenerQuiet = 300 * time.Millisecond

	maxPromptBytes = 1000
	maxMenuLines   = 20 // how far above a menu's end its question is looked for
)

// Text never opens a prompt. The first two only tell a server's question from
// its status line, and menuHeading only picks the line that words a prompt.
var (
	questionShape = regexp.MustCompile(`\?|[:>›]$|/\w+[)\]]$`)
	questionMark  = regexp.MustCompile(`\?(\s|$)`)
	menuHeading   = regexp.MustCompile(`^\s*[?◆]\s|[?:]$`)
)

// judge opens or ends the prompt of a task that has been quiet since the last look.
func (m *monitor) judge(seen pty.Activity, screen screenState) {
	open := m.task.running().prompt
	switch {
	case !m.waits(seen, screen):
		m.endPrompt()
	case open != nil && open.Secret == seen.Hidden:
	case open == nil && m.portsDue: // it may be a server that is about to be ready
	default:
		m.terminal.Redirect(m.task.sink) // the question may still be on its way, and is then judged at the next look
		m.prompts++
		prompt := &Prompt{ID: m.task.id + "-" + strconv.Itoa(m.prompts), Text: m.question(screen), Secret: seen.Hidden}
		m.task.updateRunning(func(stage *running) {
			// Output or input since the look has overtaken it.
			if m.task.output.eventCount() == screen.events {
				stage.prompt = prompt
			}
		})
	}
}

func (m *monitor) endPrompt() { m.task.updateRunning(func(stage *running) { stage.prompt = nil }) }

// waits is the rule for waiting for input; docs/prompts.md gives its reasons.
func (m *monitor) waits(seen pty.Activity, screen screenState) bool {
	switch {
	case seen.Reading:
		return screen.unfinished || seen.Hidden || !m.serves() || questionMark.MatchString(m.lastLine())
	case time.Since(m.quietSince) < listenerQuiet:
		return false
	case seen.Hidden:
		return seen.Listening || !screen.answered // echo may stay off after the answer
	case !seen.Listening:
		return false
	case screen.unfinished:
		return questionShape.MatchString(screen.cursorLine) || !m.serves()
	default:
		// A menu ends its last line, but keeps the cursor hidden until it is done.
		return seen.Keys && screen.cursorHidden && !m.serves()
	}
}

// serves reports whether the task is a server or a file watcher, which takes
// keys without having asked for any.
func (m *monitor) serves() bool { return m.task.running().ready || m.terminal.WatchesFiles() }

// question is a menu's heading, else the cursor's line, else the last line printed.
func (m *monitor) question(screen screenState) string {
	text := m.task.output.mask(screen.cursorLine)
	if text == "" {
		text = m.lastLine()
	}
	if screen.cursorHidden && !screen.fullScreen {
		for _, line := range slices.Backward(m.task.output.view().Last(maxMenuLines)) {
			if menuHeading.MatchString(line) {
				text = line
				break
			}
		}
	}
	return strings.ToValidUTF8(strings.TrimSpace(text[max(len(text)-maxPromptBytes, 0):]), "")
}
