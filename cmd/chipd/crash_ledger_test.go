//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// debt is what the server owes the editor for a task, as far as the editor can tell.
type debt int

const (
	unannounced debt = iota // it may never have started
	owed                    // its result must be offered
	committing              // a commit or dismissal is in flight, and may or may not count
	replied                 // a reply brought its result, and nothing since shows that this was stored
	settled                 // its result must never come again
)

type ledgerEntry struct {
	debt     debt
	lines    int    // that it counts up to before its last one
	exitCode int    // if it comes that far
	status   string // the first finished one that was announced
	read     bool   // its output was checked after a crash
}

type tally struct{ started, leasedReplies, audited, interrupted, commitsInFlight, commitsUndone, repliesUndone int }

func (t *tally) add(other tally) {
	t.started += other.started
	t.leasedReplies += other.leasedReplies
	t.audited += other.audited
	t.interrupted += other.interrupted
	t.commitsInFlight += other.commitsInFlight
	t.commitsUndone += other.commitsUndone
	t.repliesUndone += other.repliesUndone
}

// ledger is the crash test's editor for one workspace. It sends one request at a
// time, and keeps book of what it was told across all servers.
type ledger struct {
	t         *testing.T
	editor    *editortest.Editor
	workspace string
	random    *rand.Rand
	tasks     map[string]*ledgerEntry
	recent    *ledgerEntry // replied to by this server's latest answer
	backlog   int          // the chips at the last audit
	tally
}

func newLedger(workspace string, random *rand.Rand) *ledger {
	return &ledger{workspace: workspace, random: random, tasks: map[string]*ledgerEntry{}}
}

func (l *ledger) attach(t *testing.T, editor *editortest.Editor) {
	l.t, l.editor, l.recent = t, editor, nil
}

// ask reports false if the server died first.
func (l *ledger) ask(method string, params P, result any) bool {
	params["chatId"] = "chat"
	call := l.editor.Send(method, params)
	if call.Index() < 0 {
		return false
	}
	if l.recent != nil {
		l.recent.debt, l.recent = settled, nil
	}
	reply := call.Reply()
	return assert.Nil(l.t, reply.Error, method) && (result == nil || assert.NoError(l.t, json.Unmarshal(reply.Result, result)))
}

// warmUp is for a machine so slow that little gets done before a kill: it leaves
// something to check, and keeps results from piling up to the limit on chips.
func (l *ledger) warmUp() {
	if l.backlog > 10 {
		l.commit()
	}
	l.start(100, P{"background": true})
}

// work loads the server until it dies.
func (l *ledger) work(auditFirst bool) {
	steps := []func() bool{
		func() bool { return l.start(3, P{}) },
		func() bool { return l.start(100, P{"background": true}) },
		func() bool { return l.start(1, P{"background": true}) },
		func() bool { return l.start(100_000, P{"background": true}) },
		l.startStubborn, l.callTool, l.callTool, l.commit, l.commitLease, l.commitLease, l.releaseLease, l.dismiss,
	}
	for alive := !auditFirst || l.audit(); alive; {
		alive = steps[l.random.IntN(len(steps))]()
	}
}

func (l *ledger) start(lines int, params P) bool { return l.launch(lines, "", params) }

// startStubborn starts a task that only SIGKILL ends, with a child outside its process group.
func (l *ledger) startStubborn() bool {
	return l.launch(2, `trap '' HUP TERM; set -m; sleep 300 & echo pid=$! >>../pids; wait;`, P{"background": true})
}

// newTask enters a task in the book, and returns its id and command.
func (l *ledger) newTask(lines int, middle string) (id, command string) {
	l.started++
	id = "t" + strconv.Itoa(l.started)
	l.tasks[id] = &ledgerEntry{lines: lines, exitCode: l.random.IntN(2)}
	return id, fmt.Sprintf("echo pid=$$ pid=$PPID >>../pids; seq %d; %s echo end; exit %d", lines, middle, l.tasks[id].exitCode)
}

// callTool runs a command with a leased reply, and then commits that or drops it.
func (l *ledger) callTool() bool {
	id, command := l.newTask(3, "")
	var result wire.CallResult
	if !l.ask("tools/call", P{"name": "execute", "arguments": P{"command": command}, "taskId": id, "lease": true, "attach": true}, &result) {
		return false
	}
	l.leasedReplies++
	l.announced(id, result.Task.Status)
	for _, attached := range result.TaskIDs {
		assert.NotEqual(l.t, settled, l.tasks[attached].debt, "%s is attached again", attached)
	}
	others, alive := l.offered()
	assert.NotContains(l.t, others, id, "it is offered though its reply is leased")
	if l.random.IntN(3) == 0 {
		return alive && l.ask("attachments/release", P{"leaseId": result.LeaseID}, nil)
	}
	return alive && l.settle(append(result.TaskIDs, id), "attachments/commit", P{"leaseId": result.LeaseID})
}

func (l *ledger) launch(lines int, middle string, params P) bool {
	id, command := l.newTask(lines, middle)
	params["taskId"], params["command"] = id, command
	var report wire.Report
	if !l.ask("task/start", params, &report) {
		return false
	}
	l.announced(id, report.Task.Status)
	if report.Task.Status != "working" {
		l.recent = l.tasks[id]
		l.recent.debt = replied
	}
	return true
}

func (l *ledger) announced(id, status string) {
	entry := l.tasks[id]
	if entry.debt == unannounced {
		entry.debt = owed
	}
	if entry.status == "" && status != "working" {
		entry.status = status
	}
}

// noteChips takes in what a server pushed before it died.
func (l *ledger) noteChips() {
	for _, chat := range editortest.Notifications[wire.Chat](l.editor, "chips/didChange") {
		for _, chip := range chat.Chips {
			l.announced(chip.TaskID, chip.Status)
		}
	}
}

// offered returns the ids of the pending results, none of which may be settled.
func (l *ledger) offered() (ids []string, alive bool) {
	ids, _, alive = l.prepare(false)
	return ids, alive
}

func (l *ledger) prepare(lease bool) (ids []string, leaseID string, alive bool) {
	var prepared wire.Prepared
	alive = l.ask("attachments/prepare", P{"maxBytes": 1 << 18, "lease": lease}, &prepared)
	for _, attachment := range prepared.Attachments {
		id := attachment.Task.ID
		assert.NotEqual(l.t, settled, l.tasks[id].debt, "%s is offered again", id)
		l.announced(id, attachment.Task.Status)
		ids = append(ids, id)
	}
	return ids, prepared.LeaseID, alive
}

// lease also checks that another prompt would get none of the same results.
func (l *ledger) lease() (ids []string, leaseID string, alive bool) {
	ids, leaseID, alive = l.prepare(true)
	if !alive {
		return nil, "", false
	}
	others, alive := l.offered()
	for _, id := range others {
		assert.NotContains(l.t, ids, id, "it is offered though it is leased")
	}
	return ids, leaseID, alive
}

func (l *ledger) commitLease() bool {
	ids, leaseID, alive := l.lease()
	return alive && l.settle(ids, "attachments/commit", P{"leaseId": leaseID})
}

func (l *ledger) releaseLease() bool {
	_, leaseID, alive := l.lease()
	return alive && l.ask("attachments/release", P{"leaseId": leaseID}, nil)
}

func (l *ledger) commit() bool {
	ids, alive := l.offered()
	return alive && l.settle(ids, "attachments/commit", P{"taskIds": append([]string{}, ids...)})
}

func (l *ledger) dismiss() bool {
	ids, alive := l.offered()
	return alive && (len(ids) == 0 || l.settle(ids[:1], "chips/dismiss", P{"taskId": ids[0]}))
}

func (l *ledger) settle(ids []string, method string, params P) bool {
	answered := l.ask(method, params, nil)
	for _, id := range ids {
		if l.tasks[id].debt = settled; !answered {
			l.tasks[id].debt = committing
			l.commitsInFlight++
		}
	}
	return answered
}

// drain commits until nothing is offered, which must settle every debt.
func (l *ledger) drain() {
	for ids, _ := l.offered(); len(ids) > 0 && !l.t.Failed(); ids, _ = l.offered() {
		l.commit()
	}
	for id, entry := range l.tasks {
		assert.Equal(l.t, settled, entry.debt, "%s never reached the model", id)
	}
}

// audit holds a new server's chips against the book.
func (l *ledger) audit() bool {
	var chats wire.ChatList
	if !l.ask("chips/list", P{}, &chats) {
		return false
	}
	chips := chats.Chats[0].Chips
	l.backlog = len(chips)
	for id, entry := range l.tasks {
		if entry.debt != settled && !slices.ContainsFunc(chips, func(chip wire.Chip) bool { return chip.TaskID == id }) {
			assert.NotEqual(l.t, owed, entry.debt, "%s is lost", id)
			entry.debt = settled
		}
	}
	for _, chip := range chips {
		entry := l.tasks[chip.TaskID]
		switch entry.debt {
		case committing:
			l.commitsUndone++
		case replied:
			l.repliesUndone++
		default:
			assert.NotEqual(l.t, settled, entry.debt, "%s has come back", chip.TaskID)
		}
		entry.debt = owed
		l.announced(chip.TaskID, chip.Status)
		assert.True(l.t, chip.Pending, "%s is not pending", chip.TaskID)
		assert.Equal(l.t, entry.status, chip.Status, "the outcome of %s has changed", chip.TaskID)
	}
	return !slices.ContainsFunc(chips, func(chip wire.Chip) bool { return !l.auditOutput(chip) })
}

// auditOutput checks the end of a log: whole if the task exited, else sound as far as it goes.
func (l *ledger) auditOutput(chip wire.Chip) bool {
	entry := l.tasks[chip.TaskID]
	if entry.read {
		return true
	}
	var page wire.Page
	if !l.ask("task/read", P{"taskId": chip.TaskID, "maxLines": 1}, &page) ||
		!l.ask("task/read", P{"taskId": chip.TaskID, "fromLine": max(page.TotalLines-10, 1)}, &page) {
		return false
	}
	entry.read = true
	l.audited++
	if chip.Badge == "interrupted" {
		l.interrupted++
	} else {
		assert.Equal(l.t, entry.lines+1, page.TotalLines, "the lines of %s", chip.TaskID)
		assert.Equal(l.t, entry.exitCode == 0, chip.Status == "completed", "the status of %s", chip.TaskID)
	}
	assert.Len(l.t, page.Lines, min(page.TotalLines, 11), "the lines of %s", chip.TaskID)
	for _, line := range page.Lines {
		want := strconv.Itoa(line.Number)
		if line.Number > entry.lines {
			want = "end"
		}
		cut := chip.Badge == "interrupted" && line.Number == page.TotalLines && strings.HasPrefix(want, line.Text)
		assert.True(l.t, line.Text == want || cut, "line %d of %s is %q", line.Number, chip.TaskID, line.Text)
	}
	return true
}
