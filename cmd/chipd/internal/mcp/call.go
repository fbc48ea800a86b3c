package mcp

import (
	"context"
	"errors"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// errTimedOut is the cause of a cancellation that no person asked for.
var errTimedOut = errors.New("the client has timed the call out")

// timeoutReason matches how the MCP libraries word that.
var timeoutReason = regexp.MustCompile(`(?i)timed?[ _-]?out|deadline`)

// call is one tool call, from its request until crossingLimit after its result.
type call struct {
	mark    *mcp.RequestExtra
	begunAt time.Time
	wanted  context.Context // ends when the agent cancels the call, and only then
	cancel  context.CancelCauseFunc
	handled chan struct{} // closed once the host has no more to do with it
	end     func()        // closes handled; repeating it is harmless

	// The handler sets these, unless the SDK refuses the call.
	delivery atomic.Pointer[delivery]
	taskID   string
	consumed string // the tool's own result, if the host will not give it again
	room     int    // the bytes that other results may add to it

	carried  []string // what the agent loses if it drops the result; guarded by the delivery's lock
	answered bool     // guarded by the agent's lock
}

func newCall() *call {
	c := &call{mark: &mcp.RequestExtra{}, begunAt: time.Now(), handled: make(chan struct{})}
	c.wanted, c.cancel = context.WithCancelCause(context.Background())
	c.end = sync.OnceFunc(func() { close(c.handled) })
	return c
}

// cancelFor ends wanted, for the reason that the agent gave.
func (c *call) cancelFor(reason string) {
	if timeoutReason.MatchString(reason) {
		c.cancel(errTimedOut)
	} else {
		c.cancel(nil)
	}
	if delivery := c.delivery.Load(); delivery != nil {
		delivery.takeBack(c)
	}
}

func (c *call) timedOut() bool { return errors.Is(context.Cause(c.wanted), errTimedOut) }
