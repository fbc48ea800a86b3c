package guess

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

// verdict says whether a command waits for input.
type verdict int

const (
	notAsking   verdict = iota
	maybeAsking         // a prompt that does not end a model's wait
	asking
)

// judgePrompt opens or ends the prompt of a command that has been quiet since the last look.
func (g *Guesser) judgePrompt(seen pty.Activity, screen Screen) {
	open := g.Prompt
	secret := seen.Hidden || seen.Keys && g.question().WantsSecret()
	verdict := g.verdict(seen, screen, secret)
	switch {
	case open != nil && seen.ReadingAside: // another thread of the reader has stirred
	case verdict == notAsking:
		g.Prompt, g.Unsure = nil, false
	case open != nil && open.Secret == secret:
		g.Unsure = g.Unsure && verdict == maybeAsking
	case open == nil && g.portsDue: // it may be a server that is about to be ready
	default:
		g.prompts++
		g.Prompt = &Prompt{ID: g.command.ID + "-" + strconv.Itoa(g.prompts), Text: g.question().text, Secret: secret}
		g.Unsure, g.Watching = verdict == maybeAsking, false
	}
}

// verdict is the rule for waiting for input, which docs/prompts.md describes.
func (g *Guesser) verdict(seen pty.Activity, screen Screen, secret bool) verdict {
	quiet := time.Since(g.quietSince)
	wording := wordingOf(screen.CursorLine)
	switch {
	case seen.Reading:
		return askingIf(screen.unfinished() || secret || !g.serves() || hasQuestionMark(g.lastLine()))
	case quiet < listenerQuiet:
		return notAsking
	case secret:
		// The reader may be no process of the command, as pinentry is not. Echo may stay off after the answer.
		return askingIf(seen.Listening || seen.ReadingAside || !screen.Answered)
	case seen.ReadingAside && !seen.Keys:
		return askingIf(wording != statement || hasQuestionMark(g.lastLine()))
	case seen.MayListen:
		return doubtfulVerdict(wording, screen)
	case !seen.Listening && !seen.ReadingAside:
		return notAsking
	case screen.CursorHidden && wording != plainQuestion && mayRedraw(seen, quiet):
		return notAsking
	case screen.unfinished():
		return askingIf(wording != statement || !g.serves())
	default:
		// A menu ends its last line, but keeps the cursor hidden until it is done.
		return askingIf(seen.Keys && screen.CursorHidden && !g.serves())
	}
}

func askingIf(condition bool) verdict {
	if condition {
		return asking
	}
	return notAsking
}

// doubtfulVerdict is for a listener that the system cannot tell from a program that wants nothing.
func doubtfulVerdict(wording wording, screen Screen) verdict {
	switch {
	case wording == plainQuestion || screen.FullScreen:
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

// serves reports whether the command is a server or a file watcher, which takes
// keys without having asked for any.
func (g *Guesser) serves() bool { return g.Ready || g.Watching || g.command.WatchesFiles() }
