//go:build unix

package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const madeUpToken = "q7Zk2vXw9Lp4Rn8sTb3y"

func TestPatchWrittenFromAReadApplies(t *testing.T) {
	needsProgram(t, "git")
	ed := newEditor(t)
	ed.write("a.c", "int a; \n\t\nint b;\t \n")
	ed.Run("git init -q . && git add a.c")

	for _, grep := range []string{"grep -n", "grep -n --color=always", "git grep -hn --color=always"} {
		assert.Equal(t, "1:int a; \n3:int b;\t ", ed.execute(grep+" int a.c").str("output"), grep)
	}
	ed.write("a.c", "int a; \n\t\nint c;  \n")
	ed.write("change", ed.execute("git diff --color=always").str("output")+"\n")
	assert.Equal(t, "int a; \n\t\nint b;\t ", ed.Run("git apply -R --whitespace=nowarn change && cat a.c").Output)
}

// Windows' console ends each row of a long line with CRLF, as fold does here.
func TestSecretAcrossAHardWrapIsMaskedInOneLine(t *testing.T) {
	ed := newEditor(t, P{"env": P{"API_TOKEN": madeUpToken}})
	for _, c := range []struct{ name, secret string }{
		{"", madeUpToken}, {"", "gh" + "p_" + strings.Repeat("aZ9", 12)}, {"SECRET=", strings.Repeat("Zq8x", 74)},
	} {
		var file, want []string
		for margin := 1; margin < 20; margin++ {
			start := fmt.Sprintf("%-*d%s", 120-margin, margin, c.name)
			file, want = append(file, start+c.secret+" end\n"), append(want, start+"[redacted] end")
		}
		ed.write("file", strings.Repeat(strings.Join(file, ""), 2))

		assert.Equal(t, append(want, want...), strings.Split(ed.execute("fold -w120 file").str("output"), "\n"))
	}
}
