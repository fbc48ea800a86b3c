package relay

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/internal/wire"
)

// progressInterval is steady, since clients renew a call's timeout on progress.
const progressInterval = time.Second

// chipBoard holds the chat's latest chips.
type chipBoard struct {
	chatID string
	latest atomic.Pointer[wire.Chat]
}

func (b *chipBoard) notified(method string, params json.RawMessage) {
	var chat wire.Chat
	if method == "chips/didChange" && json.Unmarshal(params, &chat) == nil && chat.ChatID == b.chatID {
		b.latest.Store(&chat)
	}
}

// describe words a task's state; "" if it has no chip yet.
func (b *chipBoard) describe(taskID string) string {
	if chat := b.latest.Load(); chat != nil {
		for _, chip := range chat.Chips {
			if chip.TaskID == taskID && chip.LastLine != "" {
				return chip.Description + ": " + chip.LastLine
			} else if chip.TaskID == taskID {
				return chip.Description
			}
		}
	}
	return ""
}

// reportProgress tells an agent that asked for it how the task is doing. No
// notification follows the return of stop.
func (b *chipBoard) reportProgress(ctx context.Context, request *mcp.CallToolRequest, taskID string) (stop func()) {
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
				_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: b.describe(taskID)}) // a failed write ends the session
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
