package tools

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// A result's text is a heading, an empty line and the output. No line of the
// heading is empty or holds a line break, and nothing follows the output, so no
// output can pass for chipd's words.

// notableDuration is the least for which a finished command's is worth its tokens.
const notableDuration = 10 * time.Second

// answer is the result of a call that was carried out.
func (c *call) answer(res result, s tasks.Snapshot, row chips.Row) wire.CallResult {
	answer := c.encode(res, row)
	answer.Task = new(reply.Task(s))
	return answer
}

func (c *call) encode(res result, row chips.Row) wire.CallResult {
	text := c.plain(c.heading(res), res.body())
	res.addNote(c.remark)
	res.Note = strings.Join(res.notes, " ")
	return wire.CallResult{Text: text, Data: rpc.Marshal(res), Row: reply.Row(row)}
}

// heading returns the lines that stand before a result's output, some of them empty.
func (c *call) heading(res result) []string {
	state := res.state
	switch {
	case res.Error != "":
		state = "error: " + res.Error
	case res.ProcessID != "":
		state += ", process_id " + res.ProcessID
	}
	lines := []string{state, res.place}
	if q := res.WaitingForInput; q != nil && !strings.Contains(res.Output, q.Text) {
		lines = append(lines, "It asks: "+q.Text)
	}
	var blocked []string
	for _, b := range res.Blocked {
		blocked = append(blocked, strings.TrimPrefix(b.Kind+" "+b.Target, "other "))
	}
	lines = append(lines, res.notes...)
	if len(blocked) > 0 {
		lines = append(lines, "The sandbox blocked: "+strings.Join(blocked, ", "))
	}
	return append(lines, c.remark)
}

// stateOf words how a task stands, in a few bytes.
func stateOf(s tasks.Snapshot) string {
	status, took := statusOf(s), s.Elapsed(time.Now())
	state := strings.ReplaceAll(status, "_", " ")
	switch {
	case status == statusExited && s.Outcome.Exit != nil:
		state = fmt.Sprint("exit ", s.Outcome.Exit.Code)
	case status == statusRunning && s.Backgrounded:
		state += " in the background"
	case status == statusWatching && s.LastRun != "":
		state += ", last run " + string(s.LastRun)
	case s.Outcome == nil && s.URL != "":
		state += " at " + s.URL
	}
	if took >= notableDuration {
		state += ", " + brief(took.Round(time.Second))
	}
	return state
}

// brief writes a duration as the tools take it, without its parts that are zero.
func brief(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// plain makes the text. A heading that leaves the output no room loses its end.
func (c *call) plain(heading []string, output string) string {
	text := joinText(heading, output)
	excess := len(text) - c.textBytes()
	if excess <= 0 {
		return text
	}
	const ellipsis = "…"
	whole := joinText(heading, "")
	kept := strings.ToValidUTF8(whole[:len(whole)-excess-len(ellipsis)], "")
	return kept + ellipsis + text[len(whole):]
}

func joinText(heading []string, output string) string {
	lines := slices.DeleteFunc(slices.Clone(heading), func(line string) bool { return line == "" })
	for i, line := range lines {
		lines[i] = escape.Line(line) // a path or a question may hold a line break
	}
	if output != "" {
		lines = append(lines, "", output)
	}
	return strings.Join(lines, "\n")
}
