package guess

import (
	"bytes"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

const (
	maxPromptBytes = 1000
	maxMenuLines   = 20 // how far above a menu's end its question is looked for
)

func pattern(expression string) func(string) bool {
	compiled := lazy.Regexp(expression)
	return func(text string) bool { return compiled().MatchString(text) }
}

// Text never opens a prompt. These tell a question from a status line, once the
// system has shown that somebody would take an answer.
var (
	hasQuestionMark = pattern(`\?(\s|$)`)
	endsInChoices   = pattern(`(?i)/\w+[)\]]:?$`)
	endsLikePrompt  = pattern(`[:>›]$|(^|\S)[$#]$|^\(\w+\)$`)
	tellsOfProgress = pattern(`(?i)^\W*\w{3,}ing\b`)
	isMenuHeading   = pattern(`^\s*[?◆]\s|[?:]$`)
	isMenuOption    = pattern(`^[\s│]*[❯›>●○◯◉◻◼]\s*\S`)

	namesSecret = pattern(`(?i)\b(pass ?(word|phrase|code)|secret|token|(api|access|private)[ _-]?key|pin|otp)\b|input is (masked|hidden)`)
	// isAboutSecret matches a question that mentions a secret and wants something else.
	isAboutSecret = pattern(`(?i)\by(es)? ?/ ?no?\b|(word|phrase|secret|token|key)('s)?[ _-](name|id|file|path|type|length|url|hint|count|limit|symbol|label|expir)|\b(name|path|length) (of|for|to)\b`)
	// awaitsField matches a line editor's question, and not a line of code at a REPL's prompt.
	awaitsField  = pattern(`^\s*[?◆]\s|^[\pL\[][^>=$]*[:?›][\s*•●]*(\[redacted\])?$|^(?i:(please )?(enter|paste|type|provide) )`)
	isBlankField = pattern(`:\s*[_*]{8,}`) // as pinentry draws it
)

// Question is what the screen asks, if a process should turn out to want an answer.
type Question struct {
	text       string
	menu       bool
	fullScreen bool
}

// QuestionOn returns a menu's heading, else the cursor's line, else the last line printed.
// The text ends with what is on the screen, which is also given by itself. All three are masked.
func QuestionOn(screen Screen, text linelog.View, onScreen []byte) Question {
	lines := text.Last(maxMenuLines)
	q := Question{text: screen.CursorLine, fullScreen: screen.FullScreen}
	// Masked by itself, a line does not show that it is part of a private key.
	if q.text == "" || !bytes.Contains(onScreen, []byte(q.text)) {
		q.text = strings.Join(lines[max(len(lines)-1, 0):], "")
	}
	if screen.CursorHidden && !screen.FullScreen {
		for i, line := range slices.Backward(lines) {
			if isMenuHeading(line) {
				q.text, q.menu = line, slices.ContainsFunc(lines[i+1:], isMenuOption)
				break
			}
		}
	}
	q.text = strings.ToValidUTF8(strings.TrimSpace(q.text[max(len(q.text)-maxPromptBytes, 0):]), "")
	return q
}

// WantsSecret goes by the question's words. Only they can tell for a program that echoes the
// answer, or has left line mode, which turns echo off for every kind of question.
func (q Question) WantsSecret() bool {
	if q.menu || !namesSecret(q.text) || isAboutSecret(q.text) {
		return false
	}
	if q.fullScreen {
		return isBlankField(q.text)
	}
	return awaitsField(q.text)
}

// wording says how much an unfinished line looks like a question.
type wording int

const (
	statement wording = iota
	promptLike
	plainQuestion
)

func wordingOf(line string) wording {
	switch {
	case strings.Contains(line, "?") || endsInChoices(line):
		return plainQuestion
	case endsLikePrompt(line) && !tellsOfProgress(line):
		return promptLike
	default:
		return statement
	}
}
