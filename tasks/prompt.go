package tasks

import (
	"strconv"
	"time"

	"github.com/chipd/chipd/pty"
)

const (
	// listenerQuiet is how long a program that is not blocked in a read must have
	// been silent to count as waiting; a spinner's frames come faster.
	listenerQuiet = 300 * time.Millisecond
	// maxRefresh is the longest that a display such as top is given to redraw itself.
	maxRefresh = time.Minute
)

// verdict says whether a task waits for input.
type verdict int

const (
	notAsking   verdict = iota
	maybeAsking         // a prompt that does not end a model's wait
	asking
)

// judgePrompt opens or ends the prompt of a task that has been quiet since the last look.
func (m *monitor) judgePrompt(seen pty.Activity, screen screenState) {
	open := m.task.running().prompt
	secret := seen.Hidden || seen.Keys && m.question().wantsSecret()
	verdict := m.verdict(seen, screen, secret)
	switch {
	case open != nil && seen.ReadingAside: // another thread of the reader has stirred
	case verdict == notAsking:
		m.endPrompt()
	case open != nil && open.Secret == secret:
		m.task.updateRunning(func(stage *running) { stage.unsure = stage.unsure && verdict == maybeAsking })
	case open == nil && m.portsDue: // it may be a server that is about to be ready
	default:
		m.terminal.Redirect(m.task.sink) // the question may still be on its way, and is then judged at the next look
		m.prompts++
		prompt := &Prompt{ID: m.task.id + "-" + strconv.Itoa(m.prompts), Text: m.question().text, Secret: secret}
		m.whileUnchanged(screen, func(stage *running) {
			stage.prompt, stage.unsure, stage.watching = prompt, verdict == maybeAsking, false
		})
	}
}

func (m *monitor) endPrompt() {
	m.task.updateRunning(func(stage *running) { stage.prompt, stage.unsure = nil, false })
}

// verdict is the rule for waiting for input, which docs/prompts.md describes.
func (m *monitor) verdict(seen pty.Activity, screen screenState, secret bool) verdict {
	quiet := time.Since(m.quietSince)
	wording := wordingOf(screen.cursorLine)
	switch {
	case seen.Reading:
		return askingIf(screen.unfinished || secret || !m.serves() || hasQuestionMark(m.lastLine()))
	case quiet < listenerQuiet:
		return notAsking
	case secret:
		// The reader may be no process of the task, as pinentry is not. Echo may stay off after the answer.
		return askingIf(seen.Listening || seen.ReadingAside || !screen.answered)
	case seen.ReadingAside && !seen.Keys:
		return askingIf(wording != statement || hasQuestionMark(m.lastLine()))
	case seen.MayListen:
		return doubtfulVerdict(wording, screen)
	case !seen.Listening && !seen.ReadingAside:
		return notAsking
	case screen.cursorHidden && wording != plainQuestion && mayRedraw(seen, quiet):
		return notAsking
	case screen.unfinished:
		return askingIf(wording != statement || !m.serves())
	default:
		// A menu ends its last line, but keeps the cursor hidden until it is done.
		return askingIf(seen.Keys && screen.cursorHidden && !m.serves())
	}
}

func askingIf(condition bool) verdict {
	if condition {
		return asking
	}
	return notAsking
}

// doubtfulVerdict is for a listener that the system cannot tell from a program that wants nothing.
func doubtfulVerdict(wording wording, screen screenState) verdict {
	switch {
	case wording == plainQuestion || screen.fullScreen:
		return asking
	case wording == promptLike:
		return maybeAsking
	default:
		return notAsking
	}
}

// mayRedraw reports whether a listener's own time limit has yet to pass in silence.
func mayRedraw(seen pty.Activity, quiet time.Duration) bool {
	return seen.Timeout > 0 && seen.Timeout <= maxRefresh && quiet < seen.Timeout+time.Second
}

// serves reports whether the task is a server or a file watcher, which takes
// keys without having asked for any.
func (m *monitor) serves() bool {
	stage := m.task.running()
	return stage.ready || stage.watching || m.terminal.WatchesFiles()
}
