package pty

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDiffOfLineEndingsShowsLinesThatDiffer(t *testing.T) {
	program(t, "git")
	for _, colour := range []string{"always", "never"} {
		c := command(t, `printf 'a\nb\nc\n' > old; printf 'a  \nb\t\nc\r\n' > new; git --no-pager diff --no-index --color=`+colour+` old new`)
		s := begin(t, Start, c)
		s.finish()

		screen := NewScreen(c.Cols, c.Rows)
		screen.Write([]byte(s.raw()))

		assert.Contains(t, string(screen.Finish()), "\n-a\n-b\n-c\n+a  \n+b\t\n+c␍\n", colour)
	}
}
