package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/internal/wire"
)

// progressInterval is steady, since clients renew a call's timeout on progress.
const progressInterval = time.Second

// chipBoard holds the latest chips of a host's chats. It is safe for concurrent use.
type chipBoard struct {
	latest sync.Map // of []wire.Chip, by chat; only those that have any

	mu      sync.Mutex
	changed chan struct{} // nil while nobody waits
}

// changes returns a channel that is closed at the next change of any chat.
func (b *chipBoard) changes() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.changed == nil {
		b.changed = make(chan struct{})
	}
	return b.changed
}

func (b *chipBoard) put(chat wire.Chat) {
	if len(chat.Chips) == 0 {
		b.latest.Delete(chat.ChatID)
	} else {
		b.latest.Store(chat.ChatID, chat.Chips)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}

func (b *chipBoard) of(chatID string) []wire.Chip {
	value, _ := b.latest.Load(chatID)
	chips, _ := value.([]wire.Chip)
	return chips
}

// describe words a task's state; "" if it has no chip yet.
func (b *chipBoard) describe(chatID, taskID string) string {
	for _, chip := range b.of(chatID) {
		switch {
		case chip.TaskID != taskID:
		case chip.Approval != nil:
			return chip.Description + ": chipd approve " + taskID
		case chip.Prompt != nil && chip.Prompt.Secret:
			return chip.Description + ": chipd attach " + taskID
		case chip.LastLine == "":
			return chip.Description
		default:
			return chip.Description + ": " + chip.LastLine
		}
	}
	return ""
}

// reportProgress tells an agent that asked for it how the task is doing. No
// notification follows the return of stop.
func (b *chipBoard) reportProgress(ctx context.Context, request *mcp.CallToolRequest, chatID, taskID string) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		ticks := time.Tick(progressInterval)
		for count := 1.0; ; count++ {
			select {
			case <-ticks:
				_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: b.describe(chatID, taskID)}) // a failed write ends the session
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		reporting.Wait()
	}
}
