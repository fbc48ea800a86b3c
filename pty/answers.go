package pty

import (
	"bytes"
	"time"
)

const (
	// echoPatience is how long the echo of an answer to a query is looked for.
	echoPatience = time.Second
	maxEchoes    = 64
)

// answerer types the answers to a program's queries. They come so fast that a
// script which asks first and turns echo off second would find them in its
// output, so their echo is taken out again. The reader's lock guards it.
type answerer struct {
	keyboard *keyboard
	echoes   [][]byte // how the answers will come back
	until    time.Time
}

func (a *answerer) answer(answers []byte) {
	if len(answers) == 0 || a.keyboard.enqueue(keys{text: string(answers)}) != nil {
		return
	}
	if !a.keyboard.device.modes().echo {
		return
	}
	for part := range bytes.SplitSeq(answers, []byte("\x1b")) {
		if len(part) > 0 && len(a.echoes) < maxEchoes {
			a.echoes = append(a.echoes, append([]byte("^["), bytes.ReplaceAll(part, []byte("\a"), []byte("^G"))...))
		}
	}
	a.until = time.Now().Add(echoPatience)
}

// withoutEchoes changes the output in place.
func (a *answerer) withoutEchoes(output []byte) []byte {
	if len(a.echoes) > 0 && time.Now().After(a.until) {
		a.echoes = nil
	}
	for len(a.echoes) > 0 {
		at := bytes.Index(output, a.echoes[0])
		if at < 0 {
			break
		}
		output = append(output[:at], output[at+len(a.echoes[0]):]...)
		a.echoes = a.echoes[1:]
	}
	return output
}
