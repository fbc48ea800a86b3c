package pty

import (
	"bytes"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// echoPatience is how long the echo of an answer to a query is looked for.
	echoPatience = time.Second
	maxEchoes    = 64
)

// expected is how answers will come back, if they were typed while echo was on.
// It is the feeder's alone.
type expected struct {
	echoes    [][]byte
	echoesEnd time.Time
}

// answer types the answers to queries. They come so fast that a script which
// asks first and turns echo off second would find them in its output, so their
// echo is taken out again.
func (t *Terminal) answer(answers []byte) {
	if len(answers) == 0 || t.Type(string(answers), false) != nil {
		return
	}
	if t.modes().Lflag&unix.ECHO == 0 {
		return
	}
	for part := range bytes.SplitSeq(answers, []byte("\x1b")) {
		if len(part) > 0 && len(t.echoes) < maxEchoes {
			t.echoes = append(t.echoes, append([]byte("^["), bytes.ReplaceAll(part, []byte("\a"), []byte("^G"))...))
		}
	}
	t.echoesEnd = time.Now().Add(echoPatience)
}

func (t *Terminal) withoutEchoes(output []byte) []byte {
	if len(t.echoes) > 0 && time.Now().After(t.echoesEnd) {
		t.echoes = nil
	}
	for len(t.echoes) > 0 {
		before, after, found := bytes.Cut(output, t.echoes[0])
		if !found {
			break
		}
		output, t.echoes = append(before, after...), t.echoes[1:] //nolint:gocritic // closes the gap in place
	}
	return output
}
