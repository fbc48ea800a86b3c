package redact

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxEchoed  = 4 << 10 // bytes of the latest input whose echo is sought
	maxEarlier = 1024    // lines
)

// An Echo masks what a terminal shows of a secret that is being typed. That can be any part
// of it: a prompt redraws its start, and one that gives up leaves the rest to be echoed
// elsewhere. Parts match harmless text too, so they are sought only in the lines around the typing.
//
// The zero value masks nothing. An Echo is not safe for concurrent use.
type Echo struct {
	typed     string   // lines, each after a "\n"
	earlier   []string // the screen's lines before the typing, which hold none of it
	linesLeft int      // of the text to come
	masked    bool
}

// Begin takes note of the screen before a secret's first key.
func (e *Echo) Begin(screen []byte) {
	if e.linesLeft == 0 {
		e.typed, e.earlier = "", nil
	}
	for line := range strings.Lines(string(screen)) {
		if line = strings.TrimRight(line, " \t\n"); line != "" && !slices.Contains(e.earlier, line) {
			e.earlier = append(e.earlier, line)
		}
	}
	e.earlier = e.earlier[max(len(e.earlier)-maxEarlier, 0):]
}

// Expect masks parts of a line of input, whole or as typed so far, in the next lines of text.
func (e *Echo) Expect(input []byte, lines int) {
	line := string(input[max(len(input)-maxEchoed, 0):])
	if last := strings.LastIndexByte(e.typed, '\n'); last >= 0 && strings.HasPrefix(line, e.typed[last+1:]) {
		e.typed = e.typed[:last]
	}
	e.typed += "\n" + line
	e.typed, e.linesLeft = e.typed[max(len(e.typed)-maxEchoed, 0):], lines
}

// HasMasked reports whether it has ever given a mask.
func (e *Echo) HasMasked() bool { return e.masked }

// Pass returns the next part of the text, masked.
func (e *Echo) Pass(text []byte) []byte {
	if e.linesLeft == 0 {
		return text
	}
	masked := e.Peek(text)
	e.linesLeft = max(e.linesLeft-bytes.Count(text, []byte("\n")), 0)
	return masked
}

// Peek is Pass for text that may still change, and will be given again.
func (e *Echo) Peek(text []byte) []byte {
	if e.linesLeft == 0 {
		return text
	}
	var masked []byte
	for left := e.linesLeft; left > 0 && len(text) > 0; left-- {
		line, _, _ := bytes.Cut(text, []byte("\n"))
		end := min(len(line)+1, len(text))
		masked = append(e.appendLine(masked, string(line)), text[len(line):end]...)
		text = text[end:]
	}
	return append(masked, text...)
}

func (e *Echo) appendLine(dst []byte, line string) []byte {
	at := 0
	for _, earlier := range e.earlier {
		if strings.HasPrefix(line, earlier) {
			at = max(at, len(earlier))
		}
	}
	dst = append(dst, line[:at]...)
	for from := at; at < len(line); {
		n := len(Mask)
		if !strings.HasPrefix(line[at:], Mask) {
			n = e.partAt(line, from, at)
			e.masked = e.masked || n > 0
		}
		if n == 0 {
			dst, at = append(dst, line[at]), at+1
			continue
		}
		if !bytes.HasSuffix(dst, []byte(Mask)) {
			dst = append(dst, Mask...)
		}
		at += n
		from = at
	}
	return dst
}

// partAt returns the length of the part of the input that starts in the line at the position, or 0.
// One of a few characters counts only where an echo would stand. from is the end of the prompt or the last mask.
func (e *Echo) partAt(line string, from, at int) int {
	rest := strings.TrimRight(line[at:], " \t")
	if rest == "" || rest[0] == ' ' || !utf8.RuneStart(rest[0]) {
		return 0
	}
	part, start := e.longest("", rest), e.longest("\n", rest)
	first := strings.TrimLeft(line[from:at], " \t") == ""
	isWord := !alnum.precedes([]byte(line[max(at-1, 0):at])) && (start == len(rest) || !alnum.has(rest[start]))
	switch {
	case utf8.RuneCountInString(rest[:part]) >= minPrefix, first && part == len(rest):
		return part
	case first && from > 0 && !strings.HasSuffix(line[:from], Mask), isWord:
		return start
	}
	return 0
}

// longest returns how much of the text's start follows the lead in the input.
func (e *Echo) longest(lead, text string) (n int) {
	for n < len(text) && strings.Contains(e.typed, lead+text[:n+1]) {
		n++
	}
	return charStart(text, n)
}
