//go:build unix

package server_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func TestOutputIsWhatAPersonWouldHaveSeen(t *testing.T) {
	ed := newEditor(t)
	json := `{"k":"` + strings.Repeat("v", 892) + `"}`
	for command, want := range map[string]string{
		`for i in $(seq 1000); do printf '\r%d%%' $i; done; printf '\r\033[Kok\n'
		 printf 'a\nb\n'; for i in $(seq 100); do printf '\033[2A\033[2Ka %d\n\033[2Kb %d\n' $i $i; done`: "ok\na 100\nb 100",
		`printf '\033]0;title\007\033[3'; sleep 0.2; printf '1mred\033(B\033[m \033]8;;file:///x\033\\link\033]8;;\033\\ [1,2],\n'`: "red link [1,2],",
		`echo '` + json + `'; printf 'a\tb\n'`:                         json + "\na\tb",
		`printf 'a\360\237'; sleep 0.3; printf '\232\200b\n'`:          "a🚀b",
		`printf 'a\000b\377c  \n\n\n'`:                                 "ab\uFFFDc  \n\n",
		`echo before; printf '\033[?1049hfull\033[?1049l'; echo after`: "before\nafter",
		`echo before; printf '\033[H\033[2J\033[3J'; echo after`:       "before\nafter",
	} {
		assert.Equal(t, want, ed.Run(command, P{"cols": 80}).Output)
	}
}

func TestQueriesAreAnsweredAndLeaveNoTrace(t *testing.T) {
	ed := newEditor(t)

	// Echo goes off only after the answers have come.
	output := ed.Run(`printf '\033]11;?\033\\\033[6n'; sleep 0.1; read -rs -d R reply; printf '%s' "$reply" | tr -d '\033'`).Output

	assert.Regexp(t, `^\]11;rgb:[0-9a-f/]+\\\[1;1$`, output)
}

func TestBudgetInsideACharacterGivesValidText(t *testing.T) {
	ed := newEditor(t)
	task := ed.Run(`for i in $(seq 500); do printf '🚀'; done`).Task
	for budget := 256; budget < 264; budget++ {
		output := ed.Output(task.ID, P{"maxBytes": budget}).Output

		assert.LessOrEqual(t, len(output), budget)
		assert.True(t, utf8.ValidString(output) && !strings.ContainsRune(output, utf8.RuneError), output)
	}
}

func TestDigestKeepsBothEndsAndMarksItsGaps(t *testing.T) {
	ed := newEditor(t)

	report := ed.Run(`echo FIRST; head -c 5000000 /dev/zero | tr '\0' x; echo; seq 3 50002; echo 'error: LAST'`, P{"maxBytes": 4096})

	assert.LessOrEqual(t, len(report.Output), 4096)
	assert.Regexp(t, `(?s)^FIRST\n.*\nerror: LAST$`, report.Output)
	omitted := 0
	for _, gap := range regexp.MustCompile(`lines (\d+)-(\d+) omitted`).FindAllStringSubmatch(report.Output, -1) {
		from, _ := strconv.Atoi(gap[1])
		to, _ := strconv.Atoi(gap[2])
		omitted += to - from + 1
		page := editortest.Result[wire.Page](ed.Send("task/read", P{"taskId": report.Task.ID, "fromLine": to, "maxLines": 1}))
		assert.Equal(t, wire.Page{Lines: []wire.Line{{Number: to, Text: gap[2]}}, TotalLines: 50003}, page)
	}
	assert.Positive(t, omitted)
	assert.Equal(t, omitted, report.OmittedLines)
}

func TestFailureInTheMiddleReachesReportAndAttachment(t *testing.T) {
	ed := newEditor(t)
	passes := `seq 3000 | sed 's/.*/--- PASS: TestErrorPath& (0.00s)/'`
	id := ed.Finish(passes + `; printf '    cart_test.go:42: total is 9, want 10\n--- FAIL: TestTotal (0.00s)\n'; ` + passes + "; exit 1").TaskID

	for _, text := range []string{ed.Output(id, P{"maxBytes": 2048}).Output, ed.Prepare(P{"maxBytes": 2048}).Text} {
		assert.Contains(t, text, "cart_test.go:42: total is 9, want 10\n--- FAIL: TestTotal")
	}
	found := editortest.Result[wire.Page](ed.Send("task/read", P{"taskId": id, "pattern": "FAIL"}))
	assert.Equal(t, []wire.Line{{Number: 3002, Text: "--- FAIL: TestTotal (0.00s)"}}, found.Lines)
}

func TestRunawayOutputStaysUnderTheDiskCap(t *testing.T) {
	editortest.Heavy(t)
	ed := newEditor(t)

	report := ed.Run(`echo START; yes "$(printf '%0999d' 0)" | head -n 70000; echo END`, P{"cols": 1000})
	report = ed.Output(report.Task.ID, P{"waitMs": long})

	assert.Regexp(t, `(?s)^START\n.*\nEND$`, report.Output)
	page := editortest.Result[wire.Page](ed.Send("task/read", P{"taskId": report.Task.ID, "fromLine": 70002}))
	assert.Equal(t, []wire.Line{{Number: 70002, Text: "END"}}, page.Lines)
	assert.Positive(t, page.DroppedLines)
	size := 0
	for _, text := range ed.stored() {
		size += len(text)
	}
	assert.LessOrEqual(t, size, 64<<20)
}

func TestSecretsLeaveTheServerInNoText(t *testing.T) {
	const token = "abcdefghij0123456789"
	ed := newEditor(t, P{"env": P{"DEMO_TOKEN": token, "DEMO_KEY": "42"}})
	gate, open := ed.gate("go")
	task := ed.StartInBackground(`echo 42 of 420; printf 'token: %s\033[1m' ${DEMO_TOKEN:0:10}; `+gate+`; echo ${DEMO_TOKEN:10} # `+token,
		P{"cols": 12, "intent": "using " + token})

	assert.NotContains(t, ed.AwaitOutput(task.ID, "token:").Output, token[:10])
	open()

	assert.Equal(t, "42 of 420\ntoken: [redacted]", ed.Output(task.ID, P{"waitMs": long, "intent": token}).Output)
	ed.Prepare()
	ed.Do("task/read", P{"taskId": task.ID})
	assert.NotContains(t, fmt.Sprintf("%s", ed.stored()), token[:10])
	for _, message := range ed.Messages() {
		assert.NotContains(t, string(message.Params)+string(message.Result), token[1:10])
	}
}

func TestCursorGivesWhatIsNewOrChanged(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	launched := ed.Run(`seq 100; printf 'step 1'; `+gate+`; printf '\rstep 2\nnew\n'`, P{"waitMs": 0})
	first := ed.Output(launched.Task.ID, P{"cursor": launched.Cursor, "until": "step 1", "waitMs": long})
	require.Regexp(t, `(?s)^1\n.*\n100\nstep 1$`, first.Output)

	unchanged := ed.Output(launched.Task.ID, P{"cursor": first.Cursor, "until": "step", "waitMs": 100})
	open()
	second := ed.Output(launched.Task.ID, P{"cursor": unchanged.Cursor, "waitMs": long})

	assert.Empty(t, unchanged.Output)
	assert.Equal(t, "step 2\nnew", second.Output)
	assert.Empty(t, ed.Output(launched.Task.ID, P{"cursor": second.Cursor}).Output)
}

func TestPageSaysWhichLinesAreFinal(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`seq 100; printf open; sleep 600`, P{"rows": 10}).ID
	ed.AwaitOutput(id, "^open")
	read := func() wire.Page { return editortest.Result[wire.Page](ed.Send("task/read", P{"taskId": id})) }

	working := read()
	ed.Cancel(id)
	finished := read()

	require.NotNil(t, working.FinalLines)
	assert.Equal(t, 91, *working.FinalLines, "the rows on the screen may still be redrawn")
	assert.True(t, working.OpenLine)
	assert.Nil(t, finished.FinalLines)
	assert.False(t, finished.OpenLine)
}
