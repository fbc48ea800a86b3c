package chips

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/tasks"
)

var (
	english Language
	started = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	now     = started.Add(10 * time.Second)
)

func working(phase tasks.Phase) tasks.Snapshot {
	return tasks.Snapshot{ID: "t1", Command: "npm test -- -u", Dir: "/src/app", StartedAt: started, Phase: phase}
}

func ended(reason tasks.Reason, exit *tasks.Exit) tasks.Snapshot {
	s := working("")
	s.Outcome = &tasks.Outcome{Reason: reason, Exit: exit, EndedAt: started.Add(1500 * time.Millisecond)}
	return s
}

func exited(code int) tasks.Snapshot { return ended(tasks.ReasonExited, &tasks.Exit{Code: code}) }

func killed(reason tasks.Reason, signal string) tasks.Snapshot {
	return ended(reason, &tasks.Exit{Code: 137, Signal: signal})
}

func TestEveryStateHasItsWords(t *testing.T) {
	secret := working(tasks.WaitingForInput)
	secret.Prompt = &tasks.Prompt{Secret: true}
	for _, c := range []struct {
		task                                      tasks.Snapshot
		icon, description, badge, action, outcome string
	}{
		{working(tasks.Running), "spinner", "Running", "", "cancel", "is still running"},
		{working(tasks.Ready), "ready", "Ready", "", "cancel", "is still running"},
		{working(tasks.WaitingForInput), "input", "Waiting for input", "", "cancel", "is waiting for input"},
		{secret, "input", "Waiting for a password", "", "cancel", "is waiting for input"},
		{working(tasks.Stopping), "spinner", "Stopping", "", "cancel", "is being stopped"},
		{exited(0), "check", "Completed", "", "dismiss", "exited with code 0"},
		{ended(tasks.ReasonExited, nil), "check", "Completed", "", "dismiss", "ended without an exit code"},
		{exited(1), "error", "Exited with code 1", "exit 1", "dismiss", "exited with code 1"},
		{killed(tasks.ReasonSignaled, "SIGSEGV"), "error", "Killed by SIGSEGV", "SIGSEGV", "dismiss", "was killed by SIGSEGV"},
		{killed(tasks.ReasonCancelled, "SIGKILL"), "cancelled", "Cancelled", "", "dismiss", "was cancelled"},
		{killed(tasks.ReasonTimedOut, "SIGTERM"), "error", "Timed out", "timed out", "dismiss", "timed out"},
		{ended(tasks.ReasonInterrupted, nil), "error", "Interrupted", "interrupted", "dismiss", "was interrupted when its terminal server stopped"},
	} {
		assert.Equal(t, Chip{
			Label: "npm test -- -u", Icon: c.icon, Description: c.description, Badge: c.badge,
			Tooltip: "npm test -- -u\n" + c.description, AriaLabel: "npm test -- -u: " + c.description,
			ActionKind: c.action, ActionLabel: strings.ToUpper(c.action[:1]) + c.action[1:],
		}, english.Chip(c.task))
		assert.Equal(t, c.outcome, Outcome(c.task))
	}
}

func TestTooltipKeepsOutputOnLinesOfItsOwn(t *testing.T) {
	failed := exited(1)
	failed.LastLine = "stale"
	failed.Outcome.LastLines = []string{"  at main.js:3", "", "FAIL"}
	failed.Outcome.Survivors = []int{7, 8}
	asking := working(tasks.WaitingForInput)
	asking.Prompt, asking.LastLine = &tasks.Prompt{Text: "Go on? "}, "Go\ton?"

	assert.Equal(t, "npm test -- -u\nExited with code 1\nProcesses that could not be stopped: 7, 8\n\n  at main.js:3\n\nFAIL", english.Chip(failed).Tooltip)
	assert.Empty(t, english.Chip(failed).LastLine)
	assert.Equal(t, "npm test -- -u\nWaiting for input\n\nGo on?", english.Chip(asking).Tooltip)
	assert.Equal(t, "Go on?", english.Chip(asking).LastLine)
}

func TestLabelIsOneSafeLine(t *testing.T) {
	for command, want := range map[string]string{
		"\n  make \\\n\tall\r\n":         `make \ all`,
		"a\x1b[2J\x00\u009b\u202eb\xff":  "a[2Jb\ufffd",
		"a\u2028b\u2066":                 "a b",
		strings.Repeat("語", 60):          strings.Repeat("語", 60),
		strings.Repeat("語", 61):          strings.Repeat("語", 59) + "…",
		strings.Repeat("x", 60) + "  ":   strings.Repeat("x", 60),
		strings.Repeat("x", 60) + " y":   strings.Repeat("x", 59) + "…",
		strings.Repeat(" ", 1<<20) + "x": "…",
	} {
		assert.Equal(t, want, taskLabel(tasks.Snapshot{Command: command}))
	}
	assert.Equal(t, "Running tests", taskLabel(tasks.Snapshot{Command: "npm test", Intent: "running\ntests"}))
}

func TestChipIsBoundedWhateverTheTask(t *testing.T) {
	for _, unit := range []string{"x", "語\u202e", "a\n", "using ", "\x1b\r"} {
		huge := strings.Repeat(unit, 1<<18)
		running, failed := working(tasks.Running), exited(1)
		failed.Outcome.LastLines = append(make([]string, 100), huge, huge)
		for _, s := range []tasks.Snapshot{running, failed} {
			s.Command, s.Intent, s.LastLine, s.URL = huge, huge, huge, huge

			c := english.Chip(s)

			assert.LessOrEqual(t, utf8.RuneCountInString(c.Label), 60)
			assert.LessOrEqual(t, utf8.RuneCountInString(c.LastLine), 120)
			assert.Less(t, utf8.RuneCountInString(c.Tooltip), 1000)
			assert.False(t, strings.ContainsAny(c.Label+c.LastLine+c.Tooltip+c.AriaLabel, "\x1b\r\u202e"))
		}
	}
}

func BenchmarkChip(b *testing.B) {
	usual, huge := exited(1), exited(1)
	usual.Intent, usual.Outcome.LastLines = "running tests using npm", []string{"FAIL src/a.test.js", "1 failed"}
	huge.Command = strings.Repeat("echo word ", 100_000)
	huge.Intent = "using " + huge.Command
	for name, s := range map[string]tasks.Snapshot{"usual": usual, "huge": huge} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				english.Chip(s)
			}
		})
	}
}
