//go:build unix

package tasks

import (
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/pty"
)

var (
	simulationRuns  = flag.Uint64("simulation.runs", 300, "how many interleavings the simulation runs")
	simulationFirst = flag.Uint64("simulation.first", 0, "the seed of the first")
)

const simulationSteps = 32 // for each workspace

// A simHost is one host with two workspaces, fake terminals, a fake clock and the
// real store. Its seed chooses the steps, and whether the tasks' goroutines come to
// rest between two of them or race with the next.
type simHost struct {
	t          *testing.T
	random     *rand.Rand
	stateDir   string
	group      *Group
	workspaces []*simulation
	trace      []string
	tally      map[string]int
}

// A simulation is two windows on one chat of a workspace. All workspaces use the
// same chat id and task ids, so that any mixing of them shows.
type simulation struct {
	*simHost
	folder   string
	launcher fakeLauncher
	manager  *Manager
	launches sync.WaitGroup
	windows  [2]simWindow
	tasks    []*simTask
}

// simWindow is a client, which may be sending a prompt.
type simWindow struct {
	lease    *Lease
	due      Undelivered
	leasedAt time.Time
}

// simTask is the book on one task, across servers.
type simTask struct {
	id       string
	terminal *fakeTerminal
	window   int

	task     *Task      // as created; nil after a restart
	launched chan error // nil until it is launched
	reading  *Reading   // the reply that is on its way
	report   *Report    // and what that says, once it is worded
	leased   simWindow  // that reply's lease, if it has one, with the results that ride along

	announced bool
	outcome   *Outcome // the first that was seen
	dismissed bool
	delivered int
}

func TestSimulatedInterleavingsChangeNoOutcomeAndDeliverEachResultOnce(t *testing.T) {
	editortest.Slow(t)
	tally := map[string]int{}
	// The store flushes as it closes, which takes no time in memory.
	root, err := os.MkdirTemp("/dev/shm", "chipd-simulation") //nolint:usetesting // as said
	if err != nil {
		root = t.TempDir()
	}
	defer os.RemoveAll(root)

	for seed := *simulationFirst; seed < *simulationFirst+*simulationRuns && !t.Failed(); seed++ {
		dir := filepath.Join(root, fmt.Sprint(seed))
		synctest.Test(t, func(t *testing.T) {
			s := &simHost{t: t, random: rand.New(rand.NewPCG(seed, 0)), stateDir: filepath.Join(dir, "state"), tally: tally}
			s.run()
			if t.Failed() {
				t.Logf("seed %d: %s", seed, strings.Join(s.trace, ", "))
			}
		})
		require.NoError(t, os.RemoveAll(dir))
	}

	t.Log(*simulationRuns, "runs:", tally)
	assert.Positive(t, tally["delivered by lease"])
	assert.Positive(t, tally["delivered by leased reply"])
}

func (h *simHost) run() {
	h.group = new(Group)
	for _, folder := range []string{"/a", "/a/b"} {
		s := &simulation{simHost: h, folder: folder}
		s.manager = s.newManager(h.group)
		h.workspaces = append(h.workspaces, s)
	}
	for range simulationSteps * len(h.workspaces) {
		h.workspaces[h.random.IntN(len(h.workspaces))].step()
	}
	for _, s := range h.workspaces {
		s.finishUp()
	}
	assert.Zero(h.t, h.group.working.Load(), "the host counts tasks that have ended")
}

func (s *simulation) step() {
	steps := []func(){
		s.create, s.create, s.create, s.launch, s.launch, s.exit, s.exit, s.exit, s.cancel, s.signal, s.background, s.dismiss,
		s.read, s.reply, s.reply, s.reply, s.reply, s.lease, s.lease, s.lease, s.commit, s.commit, s.release, s.disconnect, s.sleep, s.sleep, s.restart,
	}
	steps[s.random.IntN(len(steps))]()
	if s.chance(2) {
		synctest.Wait()
	}
	s.checkOutcomes()
}

func (s *simulation) newManager(group *Group) *Manager {
	config := Config{StateDir: s.stateDir, Workspace: s.folder, Group: group, Log: slog.Default(), StorageFailed: func(err error) { s.t.Error(err) }}
	return newManager(config, &s.launcher)
}

func (h *simHost) chance(oneIn int) bool { return h.random.IntN(oneIn) == 0 }

func (s *simulation) note(step string, detail ...any) {
	s.tally[step]++
	s.trace = append(s.trace, strings.TrimSpace(s.folder+" "+step+" "+fmt.Sprint(detail...)))
}

// with runs the step on a task for which it makes sense, if there is one.
func (s *simulation) with(name string, fits func(*simTask) bool, step func(*simTask)) {
	for _, i := range s.random.Perm(len(s.tasks)) {
		if book := s.tasks[i]; fits(book) {
			s.note(name, book.id)
			step(book)
			return
		}
	}
}

func (b *simTask) working() bool { return b.task != nil && b.task.Snapshot().Outcome == nil }

func (s *simulation) create() {
	book := &simTask{id: fmt.Sprint("t", len(s.tasks)), window: s.random.IntN(len(s.windows))}
	book.terminal = s.launcher.expect(book.id)
	book.terminal.stubborn, book.terminal.unlaunchable = s.chance(4), s.chance(15)
	if s.chance(4) {
		book.terminal.launchTime = 30 * time.Millisecond
	}
	spec := Spec{ID: book.id, ChatID: "chat", Command: book.id, Delivery: Attach, Background: s.chance(2), Cols: 20, Rows: 2, Grace: 100 * time.Millisecond}
	if s.chance(8) {
		spec.Timeout = 200 * time.Millisecond
	}
	reading, err := s.manager.Create(spec)
	require.NoError(s.t, err)
	if s.chance(2) {
		reading.ForModel()
	}
	book.task, book.reading = reading.Task(), reading
	s.tasks = append(s.tasks, book)
	s.note("start", book.id)
	if !s.chance(4) {
		s.beginLaunch(book)
	}
}

func (s *simulation) launch() {
	s.with("late launch", func(b *simTask) bool { return b.task != nil && b.launched == nil }, s.beginLaunch)
}

func (s *simulation) beginLaunch(book *simTask) {
	task, launched := book.task, make(chan error, 1)
	book.launched = launched
	s.launches.Go(func() {
		launched <- task.Launch("sh", nil)
		close(launched)
	})
}

// awaitLaunch reports false if that has failed, which leaves no task.
func (s *simulation) awaitLaunch(book *simTask) bool {
	if book.launched == nil {
		s.beginLaunch(book)
	}
	if <-book.launched != nil {
		book.task, book.reading = nil, nil
	}
	return book.task != nil
}

func (s *simulation) exit() {
	s.with("exit", func(b *simTask) bool { return b.task != nil && b.terminal.hasProcesses() }, s.endProcess)
}

func (s *simulation) endProcess(book *simTask) {
	book.terminal.print(s.folder + book.id + " says\r\nso\r\nmuch\r\n")
	book.terminal.end(pty.Exit{Code: s.random.IntN(2)}, s.chance(6))
}

func (s *simulation) cancel() {
	s.with("cancel", func(b *simTask) bool { return b.task != nil }, func(book *simTask) { book.task.Cancel() })
}

func (s *simulation) signal() {
	s.with("signal", (*simTask).working, func(book *simTask) { _ = book.task.Signal(Interrupt, false) })
}

func (s *simulation) background() {
	s.with("background", (*simTask).working, func(book *simTask) { book.task.Background() })
}

func (s *simulation) dismiss() {
	s.with("dismiss", func(b *simTask) bool { return b.outcome != nil }, func(book *simTask) {
		task, err := s.manager.FindIn("chat", book.id)
		require.NoError(s.t, err)
		require.NoError(s.t, task.Dismiss())
		book.dismissed = true
	})
}

// read is the model waiting for a task that it has been told is working.
func (s *simulation) read() {
	synctest.Wait()
	s.with("read", func(b *simTask) bool { return b.working() && b.reading == nil }, func(book *simTask) {
		reading, err := book.task.Read(Query{Consume: true, Model: true})
		require.NoError(s.t, err)
		book.reading = reading
	})
}

// reply words a reply, or writes one that has been worded, or fails to.
func (s *simulation) reply() {
	s.with("reply", func(b *simTask) bool { return b.reading != nil }, func(book *simTask) {
		if book.report != nil {
			s.endReply(book, !s.chance(4))
			return
		}
		if !s.awaitLaunch(book) {
			return
		}
		if s.chance(3) && book.terminal.hasProcesses() {
			s.endProcess(book)
		}
		if !s.chance(3) {
			require.NoError(s.t, book.reading.Wait(s.t.Context(), 20*time.Millisecond))
		}
		book.report = new(book.reading.Report(256))
		if s.chance(2) {
			claim := Claim{Origin: book.window, Reply: book.reading.Done}
			if s.chance(2) {
				claim.Tasks = []*Task{}
			}
			s.note("leased reply", book.id)
			s.prepare(&book.leased, claim)
		}
	})
}

func (s *simulation) endReply(book *simTask, written bool) {
	step := "delivered by reply"
	switch lease := book.leased.lease; {
	case lease == nil:
		book.reading.Done(written)
	case written:
		step, written = "delivered by leased reply", s.send(&book.leased)
	default:
		s.manager.Release(lease.ID)
	}
	if written && book.report.Task.Outcome != nil {
		s.note(step, book.id)
		book.delivered++
	}
	book.reading, book.report, book.leased = nil, nil, simWindow{}
}

func (s *simulation) lease() {
	at := s.random.IntN(len(s.windows))
	if s.windows[at].lease == nil {
		s.note("lease", at)
		s.takeLease(at)
	}
}

func (s *simulation) takeLease(at int) { s.prepare(&s.windows[at], Claim{Origin: at}) }

func (s *simulation) prepare(w *simWindow, claim Claim) {
	require.NoError(s.t, s.manager.Adopt(s.t.Context(), "chat"))
	claim.ChatID, claim.Lease = "chat", true
	w.due, w.lease = s.manager.Prepare(claim)
	w.leasedAt = time.Now()
	for _, result := range w.due.Results {
		book := s.book(result.Task.ID)
		assert.False(s.t, book.dismissed, "%s is offered after its dismissal", book.id)
		if result.Alert == NoAlert && result.Task.Outcome.Reason == ReasonExited && !result.Partial {
			assert.Contains(s.t, result.Digest(256), s.folder+book.id+" says")
		}
	}
}

// book returns nil for a leftover task.
func (s *simulation) book(id string) *simTask {
	for _, book := range s.tasks {
		if book.id == id {
			return book
		}
	}
	return nil
}

func (s *simulation) commit() { s.send(&s.windows[s.random.IntN(len(s.windows))]) }

// send sends what a lease holds and commits it, and reports false if the lease has run out.
func (s *simulation) send(w *simWindow) bool {
	defer func() { *w = simWindow{} }()
	if w.lease == nil {
		return false
	}
	if time.Since(w.leasedAt) >= leaseLife {
		s.note("lease ran out")
		synctest.Wait()
		return false
	}
	ids, told := append([]string{}, w.due.Clearable...), w.due.Cancelled
	for _, result := range w.due.Results {
		if result.Alert == NoAlert {
			told = append(told, result.Task)
		}
	}
	for _, task := range told {
		ids = append(ids, task.ID)
		if book := s.book(task.ID); book != nil {
			s.note("delivered by lease", book.id)
			book.delivered++
		}
	}
	s.note("commit")
	s.manager.CommitLease("chat", w.lease.ID, ids)
	return true
}

func (s *simulation) release() {
	if w := &s.windows[s.random.IntN(len(s.windows))]; w.lease != nil {
		s.note("release")
		s.manager.Release(w.lease.ID)
		*w = simWindow{}
	}
}

func (s *simulation) disconnect() {
	at := s.random.IntN(len(s.windows))
	s.note("disconnect", at)
	s.leave(at)
}

func (s *simulation) leave(at int) {
	for _, book := range s.tasks {
		if book.window == at && book.reading != nil && s.awaitLaunch(book) {
			s.endReply(book, false)
		}
	}
	s.manager.ReleaseAll(at)
	s.windows[at] = simWindow{}
}

func (s *simulation) sleep() {
	d := []time.Duration{10 * time.Millisecond, 120 * time.Millisecond, lingerLimit, chipDelay}[s.random.IntN(4)]
	if s.chance(300) {
		d = leaseLife
	}
	s.note("sleep", d)
	time.Sleep(d)
}

// restart closes this workspace while the others go on, or ends the host in order, or goes on
// with a copy of its state folder as a crash would leave it.
func (s *simulation) restart() {
	ended, nextDir := s.workspaces, s.stateDir
	switch s.random.IntN(6) {
	case 0:
		s.note("crash")
		synctest.Wait()
		for _, w := range ended {
			w.checkOutcomes()
		}
		nextDir += "+"
		require.NoError(s.t, os.CopyFS(nextDir, os.DirFS(s.stateDir)))
		s.group = new(Group)
	case 1:
		s.note("restart")
		s.group = new(Group)
	case 2:
		s.note("workspace closes")
		ended = []*simulation{s}
	default:
		return
	}
	for _, w := range ended {
		w.close()
	}
	s.stateDir = nextDir
	for _, w := range ended {
		w.reopen()
	}
}

// reopen sometimes has another server list all chats first.
func (s *simulation) reopen() {
	if s.chance(3) {
		onlooker := s.newManager(nil)
		defer onlooker.Close()
		onlooker.Chats("")
	}
	s.manager = s.newManager(s.group)
	if s.chance(2) {
		s.manager.List("")
	}
	require.NoError(s.t, s.manager.Adopt(s.t.Context(), "chat"))
}

func (s *simulation) close() {
	s.manager.Interrupt()
	for at := range s.windows {
		s.leave(at)
	}
	s.launches.Wait()
	s.manager.Close()
	for _, book := range s.tasks {
		assert.True(s.t, book.terminal.tidy(), "something is left of %s", book.id)
		book.task = nil
	}
}

// checkOutcomes holds the listed tasks against what was seen of them before.
func (s *simulation) checkOutcomes() {
	listed := map[string]Snapshot{}
	for _, task := range s.manager.List("chat") {
		listed[task.ID] = task
	}
	for _, book := range s.tasks {
		task, ok := listed[book.id]
		assert.False(s.t, book.announced && !ok, "%s is lost", book.id)
		if book.outcome != nil {
			assert.Equal(s.t, summaryOf(book.outcome), summaryOf(task.Outcome), "the outcome of %s has changed", book.id)
		}
		book.announced, book.outcome = ok, task.Outcome
	}
}

func summaryOf(o *Outcome) string {
	if o == nil {
		return "working"
	}
	return fmt.Sprint(o.Reason, o.Exit, o.EndedAt.UnixNano(), o.LeftoverID, o.LastLines)
}

// finishUp ends what still works, and sends a last prompt.
func (s *simulation) finishUp() {
	s.manager.Interrupt()
	for at := range s.windows {
		s.leave(at)
	}
	s.checkOutcomes()
	s.takeLease(0)
	s.send(&s.windows[0])
	assert.Empty(s.t, s.manager.Chat("chat").Chips)
	s.close()

	for _, book := range s.tasks {
		assert.LessOrEqual(s.t, book.delivered, 1, "%s was delivered twice", book.id)
		assert.False(s.t, book.announced && !book.dismissed && book.delivered == 0, "%s never reached the model", book.id)
	}
}
