package chips

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/tasks"
)

func withIntent(s tasks.Snapshot) tasks.Snapshot {
	s.Intent = "running tests"
	return s
}

func backgrounded(s tasks.Snapshot) tasks.Snapshot {
	s.Backgrounded = true
	return s
}

func row(label string, failed bool, duration, badge string) Row {
	return Row{Label: label, Failed: failed, Duration: duration, Badge: badge}
}

func TestStartRow(t *testing.T) {
	running := working(tasks.Running)
	for _, c := range []struct {
		task tasks.Snapshot
		want Row
	}{
		{withIntent(exited(0)), row("Running tests using npm test", false, "1.5s", "")},
		{exited(0), row("Ran npm test", false, "1.5s", "")},
		{backgrounded(withIntent(running)), row("Running tests in the background using npm test", false, "", "")},
		{backgrounded(running), row("Started npm test in the background", false, "", "")},
		{backgrounded(exited(0)), row("Ran npm test", false, "1.5s", "")},
		{withIntent(running), row("Still running npm test", false, "10s", "")},
		{withIntent(exited(1)), row("Failed to run npm test", true, "1.5s", "exit 1")},
		{killed(tasks.ReasonTimedOut, "SIGTERM"), row("Failed to run npm test", true, "1.5s", "timed out")},
		{killed(tasks.ReasonInterrupted, "SIGTERM"), row("Failed to run npm test", true, "1.5s", "interrupted")},
		{killed(tasks.ReasonSignaled, "SIGKILL"), row("Failed to run npm test", true, "1.5s", "Killed (SIGKILL)")},
		{killed(tasks.ReasonCancelled, "SIGTERM"), row("Cancelled npm test", false, "1.5s", "Terminated (SIGTERM)")},
		{ended(tasks.ReasonCancelled, &tasks.Exit{Code: 1}), row("Cancelled npm test", false, "1.5s", "")},
	} {
		assert.Equal(t, c.want, english.StartRow(c.task, now))
	}
	skipped := ended(tasks.ReasonCancelled, nil)
	skipped.Outcome.NeverRan = true
	assert.Equal(t, Row{Label: "Skipped npm test"}, english.StartRow(skipped, now))
	skipped.Outcome.Why = "Use\nmake"
	assert.Equal(t, Row{Label: "Skipped npm test", Note: "You said: Use make"}, english.StartRow(skipped, now))
	assert.Equal(t, row("Failed to run go vet", true, "", ""), english.LaunchFailedRow("go vet ./..."))
}

func TestOtherRows(t *testing.T) {
	running := withIntent(working(tasks.Running))
	for _, c := range [][2]Row{
		{{Label: "Waiting for the tests"}, english.OutputRow(running, "waiting for the tests for 30s")},
		{{Label: "Looking", Failed: true, Badge: "exit 2"}, english.OutputRow(exited(2), "looking")},
		{{Label: "Checked npm test -- -u"}, english.OutputRow(running, "")},
		{{Label: "Failed npm test -- -u", Failed: true, Badge: "exit 2"}, english.OutputRow(exited(2), "")},
		{{Label: "Checked npm test -- -u"}, english.OutputRow(exited(0), "using npm")},
		{{Label: "Checked npm test -- -u"}, english.OutputRow(ended(tasks.ReasonCancelled, nil), "")},
		{{Label: "Listed processes"}, english.ListRow()},
		{{Label: "Signalled npm test -- -u"}, english.SignalRow(running)},
		{{Label: "Signalled npm test -- -u", Badge: "Interrupted (SIGINT)"}, english.SignalRow(killed(tasks.ReasonCancelled, "SIGINT"))},
		{{Label: "Typed into npm test -- -u"}, english.InputRow(running)},
		{{Label: "Failed to call process_input", Failed: true}, english.RefusedRow("process_input")},
	} {
		assert.Equal(t, c[0], c[1])
	}
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0ms", "999.9ms": "999ms", "1s": "1s", "1049ms": "1s", "1050ms": "1.1s", "1.5s": "1.5s",
		"59.9s": "59.9s", "59949ms": "59.9s", "59950ms": "1m", "59999ms": "1m", "90s": "1.5m",
		"59m56s": "59.9m", "59m57s": "1h", "90m": "1.5h", "100h": "100h",
	} {
		d, err := time.ParseDuration(text)
		assert.NoError(t, err)
		assert.Equal(t, want, english.duration(d), text)
	}
}
