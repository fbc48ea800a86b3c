//go:build unix

package tasks

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/chipd/chipd/internal/editortest"
)

// ledger is what a chat's editor has seen, to be held against the promises.
type ledger struct {
	t       *testing.T
	manager *Manager

	mu        sync.Mutex
	tasks     []*Task
	outcomes  map[string]*Outcome
	delivered map[string]int
	dismissed map[string]bool
}

// Three goroutines act on the same tasks at once, while one prepares and commits.
func TestOutcomeNeverChangesAndEveryResultIsDeliveredOnceOrDismissed(t *testing.T) {
	editortest.Slow(t)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			dir := t.TempDir()
			l := &ledger{t: t, outcomes: map[string]*Outcome{}, delivered: map[string]int{}, dismissed: map[string]bool{}}
			l.manager = NewManager(Config{StateDir: dir, Workspace: dir, Log: slog.Default(), StorageFailed: func(err error) { t.Error(err) }})
			defer l.manager.Close()

			var actors sync.WaitGroup
			for actor := range uint64(3) {
				actors.Go(func() {
					random := rand.New(rand.NewPCG(seed, actor))
					for range 40 {
						l.act(random, dir, actor == 0)
						l.checkOutcomes()
					}
				})
			}
			actors.Wait()

			l.settleUp()
		})
	}
}

func (l *ledger) act(random *rand.Rand, dir string, prompts bool) {
	action := random.IntN(9)
	task := l.pick(random)
	switch {
	case task == nil || action < 2:
		l.start(random, dir)
	case action == 2:
		_ = task.Input(Input{Text: "\n"}) // makes it exit, unless it has
	case action == 3:
		task.Cancel()
	case action == 4:
		_ = task.Signal([]Signal{Interrupt, Terminate, Kill}[random.IntN(3)], false)
	case action == 5:
		if task.Dismiss() == nil {
			l.note(func() { l.dismissed[task.id] = true })
		}
	case action == 6:
		task.Background()
	case prompts:
		l.prompt(random.IntN(3) > 0)
	}
}

func (l *ledger) note(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// pick prefers recent tasks, which are the ones in motion.
func (l *ledger) pick(random *rand.Rand) (task *Task) {
	back := random.IntN(4)
	l.note(func() {
		if len(l.tasks) > 0 {
			task = l.tasks[max(len(l.tasks)-1-back, 0)]
		}
	})
	return task
}

func (l *ledger) start(random *rand.Rand, dir string) {
	reading, err := l.manager.Start(Spec{
		ID: NewID(), ChatID: "chat", Delivery: Attach, Background: random.IntN(2) == 0,
		Command: []string{"true", "exit 3", "read x", "read x; exit 1", "trap '' INT TERM; read x"}[random.IntN(5)],
		Shell:   "/bin/sh", Dir: dir, Env: os.Environ(), Cols: 80, Rows: 24, Grace: 20 * time.Millisecond,
	})
	if !assert.NoError(l.t, err) {
		return
	}
	l.note(func() { l.tasks = append(l.tasks, reading.Task()) })
	if random.IntN(2) == 0 {
		assert.NoError(l.t, reading.Wait(context.Background(), 20*time.Millisecond))
	}
	report, written := reading.Report(256), random.IntN(4) > 0
	if written && report.Task.Outcome != nil {
		l.note(func() { l.delivered[report.Task.ID]++ })
	}
	reading.Done(written)
}

// prompt prepares, and commits if the send worked.
func (l *ledger) prompt(sent bool) {
	gone := map[string]bool{}
	l.note(func() { maps.Copy(gone, l.dismissed) })
	due := l.manager.Undelivered("chat")
	if !sent {
		return
	}
	ids := due.Clearable
	l.note(func() {
		for _, result := range due.Results {
			assert.False(l.t, gone[result.Task.ID], "a dismissed result was offered")
			assert.NotEqual(l.t, Cancelled, result.Task.Status())
			l.delivered[result.Task.ID]++
			ids = append(ids, result.Task.ID)
		}
		for _, s := range due.Cancelled {
			l.delivered[s.ID]++
			ids = append(ids, s.ID)
		}
	})
	l.manager.Commit("chat", ids)
}

func (l *ledger) checkOutcomes() {
	l.note(func() {
		for _, task := range l.tasks {
			now := task.Snapshot().Outcome
			if before := l.outcomes[task.id]; before != nil {
				assert.Same(l.t, before, now)
			}
			l.outcomes[task.id] = now
		}
	})
}

func (l *ledger) settleUp() {
	for _, task := range l.tasks {
		_ = task.Input(Input{Text: "\n"})
		require.NoError(l.t, task.AwaitEnd(l.t.Context()))
		assert.False(l.t, editortest.Alive(task.Snapshot().PID))
	}
	l.checkOutcomes()
	l.prompt(true)

	for _, task := range l.tasks {
		if l.dismissed[task.id] {
			assert.LessOrEqual(l.t, l.delivered[task.id], 1)
		} else {
			assert.Equal(l.t, 1, l.delivered[task.id], "deliveries of %+v", task.Snapshot())
		}
	}
	assert.Empty(l.t, l.manager.Chat("chat").Chips)
}
