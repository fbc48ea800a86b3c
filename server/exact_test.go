//go:build unix

package server_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var catSeed = flag.Uint64("cat.seed", 1, "for the files that TestCatGivesAFileAsItIsOrSaysWhatDiffers makes up")

const madeUpToken = "q7Zk2vXw9Lp4Rn8sTb3y"

// textFile makes up a file without control codes, whose lines often end at or near the terminal's edge.
func textFile(r *rand.Rand) string {
	pieces := []string{
		"a", "word", "+", "-", " ", "   ", "\t", "\t\t\t", strings.Repeat("\t", 60), "é", "日本", "🚀", "👩‍💻", "e\u0301", "\u0301",
		"\ufeff", "\u200b", "\u00a0", "\u00ad", "\u2028", "\ufffd", "[redacted]", strings.Repeat("long ", 50),
	}
	ends := [][]string{{"\n"}, {"\n"}, {"\n"}, {"\r\n"}, {"\n", "\r\n"}}[r.IntN(5)]
	if odd := []string{"caf\xe9", " " + madeUpToken + " "}; r.IntN(4) == 0 {
		pieces = append(pieces, odd[r.IntN(len(odd))])
	}
	var file strings.Builder
	for range r.IntN(1 << r.IntN(8)) {
		if r.IntN(4) == 0 {
			file.WriteString(strings.Repeat("x", 120*(1+r.IntN(2))-r.IntN(3)))
		}
		for range r.IntN(1 << r.IntN(4)) {
			file.WriteString(pieces[r.IntN(len(pieces))])
		}
		file.WriteString(ends[r.IntN(len(ends))])
	}
	if r.IntN(4) == 0 {
		file.WriteString(pieces[r.IntN(len(pieces))])
	}
	return file.String()
}

func TestCatGivesAFileAsItIsOrSaysWhatDiffers(t *testing.T) {
	ed, r := newEditor(t, P{"env": P{"API_TOKEN": madeUpToken}}), rand.New(rand.NewPCG(*catSeed, 0))
	for i := range 200 {
		file, terminal := textFile(r), i%4 > 0
		ed.write("file", file)

		text := ed.useTool("execute", P{"command": "cat file", "timeout": longWait, "max_bytes": 1 << 20, "terminal": terminal}).Text

		want := strings.NewReplacer("\r\n", "\n", "\xe9", "\ufffd", madeUpToken, "[redacted]").Replace(file)
		notes, output, _ := strings.Cut(text, "\n\n")
		require.Equal(t, want, strings.ReplaceAll(output, "␍\n", "\n"), "file %d: %q", i, file)
		lines := 1
		for note, differs := range map[string]bool{
			"CRLF": strings.Contains(file, "\r\n"), "UTF-8": !utf8.ValidString(file), "secret": strings.Contains(file, madeUpToken),
		} {
			require.Equal(t, differs, strings.Contains(notes, note), "file %d: %q\nhas the notes: %q", i, file, notes)
			if differs {
				lines++
			}
		}
		require.Len(t, strings.Split(strings.TrimSuffix(notes, "\n"), "\n"), lines, "file %d: %q", i, notes)
	}
}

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

func TestDifferencesAreSaidOnceAndOutliveTheServer(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("gate")
	ed.write("dos", "a\r\nb\nc\r\n")

	read := ed.execute("grep --color=always '.*' dos").Text
	assert.Contains(t, read, "CRLF ends 2 of output lines 1-3.\n\na\nb\nc\n")

	id := ed.executeInBackground("cat dos; seq 100; " + gate + `; printf 'caf\351\n'`)
	assert.Contains(t, ed.readProcess(id, "^100$").Text, "CRLF")
	assert.Contains(t, ed.useTool("process_output", P{"process_id": id, "pattern": "a"}).Text, "CRLF")
	open()
	ed.AwaitFinishedChip(id)

	attached := ed.restarted().Prepare().Text
	assert.Contains(t, attached, "not UTF-8 show as \ufffd in output line 104.")
	assert.NotContains(t, attached, "CRLF")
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
