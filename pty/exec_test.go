//go:build unix

package pty

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestQuestionOnTheTerminalComesAfterTheOutputInThePipe(t *testing.T) {
	copied, slowCopy := io.Pipe()
	c := command(t, "")
	c.Exec = &Exec{Args: []string{"bash", "-c", `echo once; printf 'Go on?' > /dev/tty`}, Copy: slowCopy}
	s := begin(t, Start, c)

	<-s.Exited()                   // meanwhile the copy holds up the pipe's reader
	go io.Copy(io.Discard, copied) //nolint:errcheck // it ends when the terminal closes the copy

	assert.Equal(t, "once\nGo on?", s.text())
}
