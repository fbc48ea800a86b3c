package tasks

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	starCharacters = "*•●▪∙"
	// enoughStars stand for a longer answer too, whose prompt may wrap or still be drawing.
	enoughStars = 8
	// The stars are looked for in so many writes after a key.
	starsWrites = 64
)

// An answer is a line of input whose question did not sound secret. It is kept for a
// moment, since it is a secret after all if its prompt draws a star for each character.
type answer struct {
	question string // the letters and digits of the cursor's line, before the first key
	text     []byte
	entered  bool
	writes   int // what is left of starsWrites
}

func (a *answer) typed(keys string, cursorLine func() string) {
	for _, key := range []byte(keys) {
		if key == '\r' || key == '\n' {
			a.entered = true
			continue
		}
		if a.entered || len(a.text) == 0 || len(a.text) > maxSecretLine {
			*a = answer{question: wordsOf(cursorLine())}
		}
		a.text = press(a.text, key)
	}
	a.writes = starsWrites
}

// isStarredIn reports whether a line of the text is the question, and then a star for each character of the answer.
func (a *answer) isStarredIn(text string) bool {
	characters := utf8.RuneCount(a.text)
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \n█_") // a drawn cursor
		lead := strings.TrimRight(line, starCharacters)
		stars := utf8.RuneCountInString(line[len(lead):])
		if lead == "" || stars > characters || stars < min(characters, enoughStars) {
			continue
		}
		// A hint after the question may have gone.
		if words := wordsOf(lead); words == a.question || words != "" && strings.HasPrefix(a.question, words) {
			return true
		}
	}
	return false
}

func wordsOf(line string) string {
	return strings.Join(strings.FieldsFunc(line, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }), "")
}

// noticeStars follows a write to the screen, before the text that it settled is masked. It needs o.mu.
func (o *output) noticeStars(settled []byte) {
	s := &o.live.secrets
	a := &s.answer
	if a.writes == 0 || len(a.text) < minHalf {
		return
	}
	a.writes--
	if !a.isStarredIn(string(settled)) && !a.isStarredIn(string(o.live.screen.Live(nil))) {
		return
	}
	if a.entered {
		s.add(string(a.text))
	} else {
		s.line = secretLine{open: true, starred: true, text: a.text}
	}
	*a = answer{}
}
